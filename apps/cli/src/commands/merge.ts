import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { describeMerge } from "@shonin/core/task/landing";
import type { Command } from "commander";
import { connect } from "../daemon/connect.ts";
import { catchInterrupts, exitCodes, Interrupted, UsageError } from "../exit.ts";
import { followMerge } from "../follow/merge.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, cyan } from "../terminal/style.ts";
import { sayNextSteps } from "../views/next.ts";
import { requestLines } from "../views/request.ts";
import { verdictLines } from "../views/verdict.ts";

type Options = { into?: string; allowSelfChecked?: boolean; detach?: boolean; json?: boolean };

export const examples = [
  "shonin merge 3f9a",
  "shonin merge 3f9a 81c0 && git push",
  "shonin merge 3f9a --into release",
];

export function define(command: Command): void {
  command
    .argument("<id...>", "The tasks, in the order to merge them")
    .option("--into <branch>", "The branch (default: the one that the task started from)")
    .option("--allow-self-checked", "Also merge work that the server ran no tests on")
    .option("-d, --detach", "Ask for the merge, and do not wait for it")
    .option("--json", "Print an array of the tasks that were tried")
    .action(merge);
}

async function merge(ids: string[], options: Options): Promise<void> {
  refuseInsideStep("merge work");
  if (options.detach && ids.length > 1) {
    throw new UsageError("--detach takes one task: keeping several in order needs waiting for each.");
  }
  const { into, allowSelfChecked } = options;
  const { client } = await connect();
  // A mistyped id stops this before anything has landed.
  const queue = await Promise.all(ids.map(async (id) => (await client.getTask(id)).id));
  const signal = catchInterrupts();
  const tried: Task[] = [];
  try {
    for (let id = queue.shift(); id !== undefined; id = queue.shift()) {
      const asked = await client.merge(id, { into, allowSelfChecked });
      const task = options.detach ? asked : await waitFor(client, asked, signal);
      tried.push(task);
      if (!options.json) printOutcome(task);
      process.exitCode = options.detach ? exitCodes.ok : exitCodeOfMerge(task);
      if (process.exitCode !== exitCodes.ok) break;
    }
  } finally {
    if (options.json) printJson(tried);
    if (queue.length > 0) say(`Not tried: ${queue.join(" ")}`);
  }
}

function waitFor(client: Client, task: Task, signal: AbortSignal): Promise<Task> {
  if (task.merge?.status === "pending") say(outcomeLine(task));
  return followMerge(client, task, signal).catch((error: unknown) => {
    if (error instanceof Interrupted) {
      say("", `Detached; the merge goes on. Come back with ${cyan(`shonin merge ${task.id}`)}`);
    }
    throw error;
  });
}

function printOutcome(task: Task): void {
  if (task.parked && !canAsk()) print(...requestLines(task, columns(process.stdout)));
  print(outcomeLine(task));
  if (task.merge?.status === "merged") print(...verdictLines(task).map((line) => `  ${line}`));
  if (task.parked) sayNextSteps(task);
  else if (task.merge?.status === "pending") say(`Follow it with ${cyan(`shonin merge ${task.id}`)}`);
}

function outcomeLine(task: Task): string {
  return `${bold(task.id)} ${describeMerge(task)?.sentence ?? `Not merged: the task is ${task.state}.`}`;
}

function exitCodeOfMerge({ state, merge, parked }: Task): number {
  if (merge?.status === "merged") return exitCodes.ok;
  if (state === "cancelled") return exitCodes.cancelled;
  return parked ? exitCodes.needsPerson : exitCodes.error;
}
