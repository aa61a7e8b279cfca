import { readFile } from "node:fs/promises";
import { join } from "node:path";

type Places = Record<"idFile" | "tasks" | "checks" | "tools" | "runs", string>;

/** Where a worker keeps what on its disk. */
export function placesOn(disk: string): Places {
  return {
    idFile: join(disk, "worker-id"),
    tasks: join(disk, "tasks"),
    checks: join(disk, "checks"),
    tools: join(disk, "tools"),
    runs: join(disk, "runs"),
  };
}

/** Empty if no worker has used that disk. */
export async function readWorkerId(disk: string): Promise<string> {
  return (await readFile(placesOn(disk).idFile, "utf8").catch(() => "")).trim();
}
