// The other half of spawner.ts. It is plain JavaScript with no dependencies, because being small is its job.
import { execFile } from "node:child_process";

process.on("message", (/** @type {import("./spawner.ts").Request} */ { id, args, input, ...options }) => {
  const settings = { ...options, encoding: /** @type {const} */ ("buffer"), maxBuffer: 2 ** 30 };
  const child = execFile("git", args, settings, (error, stdout, stderr) => {
    const code = typeof error?.code === "string" ? error.code : undefined;
    process.send?.({ id, failed: error !== null, code, shortMessage: error?.message, stdout, stderr });
  });
  child.stdin?.on("error", () => {}).end(input);
});

// The daemon decides when its git commands stop: a terminal's Ctrl-C reaches this process too.
process.on("SIGINT", () => {});
process.on("disconnect", () => process.exit());
