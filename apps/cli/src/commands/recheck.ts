import { summariseRun } from "@shonin/core/verification/verdict";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { catchInterrupts, exitCodes } from "../exit.ts";
import { showUntilSettled } from "../follow/follow.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { nameLines } from "../views/evidence.ts";
import { short } from "../views/settings.ts";
import { stateLabel, waitingLines } from "../views/verdict.ts";

const codes = { holds: exitCodes.ok, broken: exitCodes.notVerified, unable: exitCodes.error };

export const examples = ["shonin recheck 3f9a", "shonin recheck 3f9a && ./deploy"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print the task as JSON at the end").action(recheck);
}

async function recheck(id: string, { json }: { json?: boolean }): Promise<void> {
  const { client } = await connect();
  let task = await client.recheck(id);
  const earlierRuns = task.auditRuns.length;
  say(dim(`Running the tests on ${short(task.commit ?? "")} again, in a new folder.`), ...waitingLines(task));
  const following = { signal: catchInterrupts(), interruptHint: "Ctrl-C detaches" };
  while (task.recheck?.status === "pending" && task.state === "done")
    task = await showUntilSettled(client, task, following, ["recheck"]);
  if (!task.recheck || task.recheck.status === "pending")
    throw new Error(`Task ${task.id} was resumed meanwhile, so it has no receipt to check.`);

  process.exitCode = codes[task.recheck.status];
  if (json) return printJson(task);
  const run = task.auditRuns.slice(earlierRuns).findLast(({ purpose }) => purpose === "recheck");
  if (run) say(summariseRun(run), ...nameLines(run.failedTests, "✗"));
  print(task.recheck.message, `Task ${task.id} is ${stateLabel(task)}.`);
}
