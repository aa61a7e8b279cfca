import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";

/**
 * Runs a script in the foreground, and passes signals on to it. If it fails, this process ends as it did.
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} options
 */
export async function runNode(args, options = {}) {
  const child = spawn(process.execPath, args, { stdio: "inherit", ...options });
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    // A terminal sends Ctrl-C to the child itself, and npm repeats it to us. Twice would mean "stop at once".
    if (signal !== "SIGINT" || ![0, 1, 2].some(isatty)) child.kill(signal);
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) process.on(signal, forward);
  const [code, signal] = /** @type {[number, NodeJS.Signals | null]} */ (await once(child, "exit"));
  for (const signal of signals) process.off(signal, forward);
  if (code !== 0) process.exit(signal ? 128 + constants.signals[signal] : code);
}
