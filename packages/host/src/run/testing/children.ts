import { processTable } from "../../process/table.ts";

export const MB = 1024 * 1024;
export const ROOMY = { memoryBytes: 2048 * MB, timeoutMs: 180_000 };
export const TIGHT = { memoryBytes: 40 * MB };
export const ENV = { PATH: process.env.PATH };

export const sh = (script) => ["sh", "-c", script];
export const node = (script) => [process.execPath, "-e", script];

/** Holds that much memory, because nothing reads its output, until `sleep` ends. */
export const hold = (megabytes, seconds) => `dd if=/dev/zero bs=${megabytes * MB} count=1 | sleep ${seconds}`;

/** One process that takes 80 MB, and ends by itself should nothing stop it. */
export const SHELL_HOG = `dd if=/dev/zero of=/dev/null bs=${80 * MB} count=3000`;

/** Starts `sleep` with the given spawn options, prints its pid, and does not wait for it. */
export const leave = (options, seconds = "50") => `
  const left = require("child_process").spawn("sleep", ["${seconds}"], ${options});
  left.unref();
  console.log(left.pid);`;

export const living = async (pids) => (await processTable.read(pids)).map((row) => row.pid);

/** For Node. Stops growing at 600 MB and exits after 30 s, should nothing stop it. */
export const HOG = `
  process.on("SIGTERM", () => {});
  const kept = [];
  setInterval(() => kept.length < 60 && kept.push(Buffer.alloc(10 * ${MB}, 1)), 10);
  setTimeout(() => process.exit(0), 30000);`;
