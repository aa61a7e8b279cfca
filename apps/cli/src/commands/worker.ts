import type { Command } from "commander";
import { addWorkerFlags, runInForeground, type WorkerFlags } from "../daemon/foreground.ts";
import { refuseInsideStep } from "../step.ts";
import { say } from "../terminal/output.ts";

export const examples = ["SHONIN_DATABASE_URL=postgres://db/shonin shonin worker --concurrency 4"];

export function define(command: Command): void {
  addWorkerFlags(command, 1).action(work);
}

async function work(flags: WorkerFlags): Promise<void> {
  refuseInsideStep("start a worker");
  await runInForeground(flags, async (surroundings) => {
    const { startLoneWorker } = await import("@shonin/daemon/lone-worker");
    const worker = await startLoneWorker({ ...flags, ...surroundings });
    if (process.stderr.isTTY) say(`Worker ${worker.id} is taking steps. Ctrl-C stops it.`);
    return worker;
  });
}
