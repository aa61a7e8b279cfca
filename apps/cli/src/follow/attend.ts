import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { describeMerge } from "@shonin/core/task/landing";
import { needsPerson, type SideJob } from "@shonin/core/task/states";
import { catchInterrupts, exitCodeFor, Interrupted } from "../exit.ts";
import { canAsk } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { cyan, dim } from "../terminal/style.ts";
import { denialLines } from "../views/denials.ts";
import { sayNextSteps } from "../views/next.ts";
import { requestLines } from "../views/request.ts";
import { fileLines, resultLines, spent } from "../views/task.ts";
import { agentWords, summaryLines } from "../views/words.ts";
import { askPerson } from "./decide.ts";
import { type Following, follow, showUntilSettled } from "./follow.ts";
import { followMerge } from "./merge.ts";

/** A chain prints its own JSON, and its own next step for the tasks that are done. */
type Options = {
  json?: boolean;
  isInChain?: boolean;
  /** Jobs of a task that is done already, to follow first. */
  awaited?: SideJob[];
};

/** What `run` and `watch` share: follow, ask, print how it ended, and set the exit code. */
export async function attend(client: Client, from: Task, options: Options): Promise<Task> {
  const { json, isInChain, awaited = [] } = options;
  const signal = catchInterrupts();
  const sayDetached = (): void =>
    say("", `Detached; the task is not cancelled. Come back with ${cyan(`shonin watch ${from.id}`)}`);
  const following: Following = {
    signal,
    interruptHint: "Ctrl-C detaches",
    takesKeys: true,
    decide: async (waiting) => canAsk() && askPerson(client, waiting, { signal, leave: "detach" }),
  };
  const start =
    awaited.length > 0 ? showUntilSettled(client, from, following, awaited) : Promise.resolve(from);
  const task = await start
    .then((begun) => follow(client, begun, following))
    // A merge that had the task tested again is still pending when that is done.
    .then((ended) => (ended.state === "done" ? followMerge(client, ended, signal) : ended))
    .catch((error: unknown) => {
      if (error instanceof Interrupted) sayDetached();
      throw error;
    });

  process.exitCode = exitCodeFor(task);
  const hasLeft = needsPerson(task.state) && canAsk();
  if (json && !isInChain) printJson(task);
  if (!json && !hasLeft) await printEnding(client, task);
  if (hasLeft) sayDetached();
  else if (!isInChain || task.state !== "done") sayNextSteps(task);
  return task;
}

async function printEnding(client: Client, task: Task): Promise<void> {
  const width = columns(process.stdout);
  say("");
  if (task.state === "cancelled") print(`Task ${task.id} is cancelled.`);
  else if (task.state !== "done") print(...requestLines(task, width));
  else if (task.answer !== null)
    print(...(process.stdout.isTTY ? agentWords(task.answer, width) : [task.answer]));
  else {
    // The verdict and the exit code stand even if the list of files cannot be had.
    const files = await client.snapshot(task.id).then(fileLines, () => []);
    const merge = describeMerge(task);
    print(
      ...resultLines(task),
      ...files,
      dim(`  ${spent(task)}`),
      ...summaryLines(task, width),
      ...denialLines(task),
      ...(merge ? ["", merge.sentence] : []),
    );
  }
}
