import { endLeftovers } from "@shonin/host/leftovers/leftovers";
import type { Command } from "commander";
import { exitCodes, UsageError } from "../exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { currentRun, leftoverLines } from "../tools/leftovers.ts";

export const examples = ["shonin reap"];

export function define(command: Command): void {
  command.option("--json", "Print what was ended as JSON").action(reap);
}

async function reap({ json }: { json?: boolean }): Promise<void> {
  const runId = currentRun();
  if (runId === null) {
    throw new UsageError(
      "`shonin reap` works inside a task, where it ends what the agent's commands left running. This is not one, so nothing was ended.",
    );
  }
  const leftovers = await endLeftovers(runId);
  if (leftovers.survivors.length > 0) process.exitCode = exitCodes.error;
  if (json) return printJson(leftovers);
  const lines = leftoverLines(leftovers);
  print(...(lines.length > 0 ? lines : ["Found no leftovers from earlier commands."]));
}
