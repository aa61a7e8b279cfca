import { createRequire } from "node:module";

/** What a system tool prints, or nothing if it fails. */
export function outputOf(program: string, args: string[]): string {
  // Linux never comes here, and loading this module would cost every hook call there a few milliseconds.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)(
    "node:child_process",
  );
  return spawnSync(program, args, { encoding: "utf8", timeout: 5000 }).stdout ?? "";
}
