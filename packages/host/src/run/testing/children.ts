import { onTestFinished } from "vitest";
import { processTable } from "../../process/table.ts";

export const MB = 1024 * 1024;
export const ROOMY = { memoryBytes: 2048 * MB, timeoutMs: 40_000 };
export const ENV = { PATH: process.env.PATH, NODE: process.execPath };

export const sh = (script) => ["sh", "-c", script];
export const node = (script) => [process.execPath, "-e", script];

/** Stops growing at 600 MB and exits after 30 s, should nothing stop it. */
export const HOG = `
  process.on("SIGTERM", () => {});
  const kept = [];
  setInterval(() => kept.length < 60 && kept.push(Buffer.alloc(10 * ${MB}, 1)), 10);
  setTimeout(() => process.exit(0), 30000);`;

/** Starts `sleep` with the given spawn options, prints its pid, and does not wait for it. */
export const leave = (options) => `
  const left = require("child_process").spawn("sleep", ["50"], ${options});
  left.unref();
  console.log(left.pid);`;

export const pidsIn = (text) => text.trim().split(/\s+/).map(Number);
export const living = async (pids) => (await processTable.read(pids)).map((row) => row.pid);

/** For a process that the test started and that the runner is expected to leave alone. */
export async function killAfterTest(pid) {
  const [{ startedAt }] = await processTable.read([pid]);
  onTestFinished(async () => {
    if ((await processTable.read([pid]))[0]?.startedAt === startedAt) process.kill(pid, "SIGKILL");
  });
}
