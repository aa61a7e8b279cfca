import { once } from "node:events";
import { realpath } from "node:fs/promises";
import { shoninHome } from "@shonin/host/home";
import { LockHeldError } from "@shonin/host/lock/lock";
import type { Command } from "commander";
import { size, wholeNumber } from "../arguments.ts";
import { catchInterrupts, exitCodes } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { say } from "../terminal/output.ts";

type Options = { port?: number; host?: string; concurrency?: number; memory?: number };

export const examples = ["shonin serve", "shonin serve --port 0 --concurrency 4"];

export function define(command: Command): void {
  command
    .option("--port <number>", "The port to listen on; 0 picks a free one", wholeNumber(0, 65_535))
    .option("--host <address>", "The address to listen on (default: 127.0.0.1)")
    .option("--concurrency <count>", "Steps to run at once; 0 runs no worker", wholeNumber(0, 1000))
    .option(
      "--memory <size>",
      "What the caps of running steps may add up to (default: 80% of the machine's)",
      size,
    )
    .action(serve);
}

async function serve({ memory: memoryBytes, ...options }: Options): Promise<void> {
  refuseInsideStep("start a daemon");
  const signal = catchInterrupts();
  const home = shoninHome(process.env);
  const { startDaemon } = await import("@shonin/daemon/daemon");
  const cli = [process.execPath, await realpath(process.argv[1] ?? "")];
  const daemon = await startDaemon({ ...options, memoryBytes, cli, home, env: process.env }).catch(
    (error: unknown) => {
      if (!(error instanceof LockHeldError)) throw error;
      throw new Error(
        `A daemon is already running on ${home}, as process ${error.pid}. End it with \`shonin stop\`, or use another SHONIN_HOME.`,
      );
    },
  );
  if (process.stderr.isTTY) say(`shonin is serving ${daemon.url}. Ctrl-C stops it.`);
  if (!signal.aborted) await once(signal, "abort");
  await daemon.stop();
  process.exit(exitCodes.ok);
}
