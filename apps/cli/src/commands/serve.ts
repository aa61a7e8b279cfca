import { LockHeldError } from "@shonin/host/lock/lock";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { addWorkerFlags, runInForeground, type WorkerFlags } from "../daemon/foreground.ts";
import { refuseInsideStep } from "../step.ts";
import { say } from "../terminal/output.ts";

type Options = WorkerFlags & { port?: number; host?: string };

export const examples = ["shonin serve", "shonin serve --port 0 --concurrency 4"];

export function define(command: Command): void {
  command
    .option("--port <number>", "The port to listen on; 0 picks a free one", wholeNumber(0, 65_535))
    .option("--host <address>", "The address to listen on (default: 127.0.0.1)");
  addWorkerFlags(command, 0).action(serve);
}

async function serve(options: Options): Promise<void> {
  refuseInsideStep("start a daemon");
  await runInForeground(options, async (surroundings) => {
    const { startDaemon } = await import("@shonin/daemon/daemon");
    const daemon = await startDaemon({ ...options, ...surroundings }).catch((error: unknown) => {
      if (!(error instanceof LockHeldError)) throw error;
      throw new Error(
        `A daemon is already running on ${surroundings.home}, as process ${error.pid}. End it with \`shonin stop\`, or use another SHONIN_HOME.`,
      );
    });
    if (process.stderr.isTTY) say(`shonin is serving ${daemon.url}. Ctrl-C stops it.`);
    return daemon;
  });
}
