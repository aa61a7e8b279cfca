import { realpath } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { shoninHome } from "@shonin/host/home";
import { type Command, Option } from "commander";
import { size, wholeNumber } from "../arguments.ts";
import { exitCodes } from "../exit.ts";
import { say } from "../terminal/output.ts";
import { logAsJson } from "./json-log.ts";

export type WorkerFlags = { concurrency?: number; memory?: number };

type Running = { drain(): Promise<void>; stop(): Promise<void> };
type Surroundings = { home: string; env: NodeJS.ProcessEnv; cli: string[]; memoryBytes?: number };

export function addWorkerFlags(command: Command, leastSteps: 0 | 1): Command {
  const steps = leastSteps === 0 ? "Steps to run at once; 0 runs no worker" : "Steps to run at once";
  const memory = "What the caps of running steps may add up to (default: 80% of the machine's)";
  return command
    .addOption(new Option("--concurrency <count>", steps).argParser(wholeNumber(leastSteps, 1000)))
    .addOption(new Option("--memory <size>", memory).argParser(size));
}

/** Runs a server or a worker until a signal ends it. The first TERM drains; any other signal stops it at once. */
export async function runInForeground(
  { memory }: WorkerFlags,
  start: (surroundings: Surroundings) => Promise<Running>,
): Promise<never> {
  const firstTerm = new Promise<void>((resolve) => process.once("SIGTERM", () => resolve()));
  const stopNow = new Promise<void>((resolve) => {
    let terms = 0;
    process.on("SIGTERM", () => ++terms > 1 && resolve());
    for (const name of ["SIGINT", "SIGHUP"]) process.on(name, () => resolve());
  });

  // V8 lets garbage grow to four times the live heap, which a loud test reaches in seconds.
  setFlagsFromString("--heap-growing-percent=25");
  const cli = [process.execPath, await realpath(process.argv[1] ?? "")];
  const home = shoninHome(process.env);
  const exitWith = process.stderr.isTTY ? null : await logAsJson(home);
  const running = await start({ home, env: process.env, cli, memoryBytes: memory }).catch(exitWith);
  const drained = firstTerm.then(() => {
    if (process.stderr.isTTY) say("Letting the running steps finish. Ctrl-C stops them.");
    return running.drain();
  });
  await Promise.race([drained, stopNow]);
  await running.stop();
  process.exit(exitCodes.ok);
}
