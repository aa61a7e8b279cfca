import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** Runs a TypeScript file as a process of its own, until the test ends. */
export function startScript(script, ...args) {
  const child = spawn(process.execPath, ["--import", "tsx", fileURLToPath(script), ...args], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const crash = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(crash);
  return { child, crash, nextLine: async () => (await lines.next()).value };
}
