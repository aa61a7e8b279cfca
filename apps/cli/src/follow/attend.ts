import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { needsPerson } from "@shonin/core/task/states";
import { catchInterrupts, exitCodeFor, Interrupted } from "../exit.ts";
import { canAsk } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { cyan, dim } from "../terminal/style.ts";
import { sayNextSteps } from "../views/next.ts";
import { requestLines } from "../views/request.ts";
import { fileLines, resultLines, spent } from "../views/task.ts";
import { askPerson } from "./decide.ts";
import { follow } from "./follow.ts";

/** A chain prints its own JSON, and its own next step for the tasks that are done. */
type Options = { json?: boolean; isInChain?: boolean };

/** What `run` and `watch` share: follow, ask, print how it ended, and set the exit code. */
export async function attend(client: Client, from: Task, { json, isInChain }: Options): Promise<Task> {
  const signal = catchInterrupts();
  const sayDetached = (): void =>
    say("", `Detached; the task is not cancelled. Come back with ${cyan(`shonin watch ${from.id}`)}`);
  const task = await follow(client, from, {
    signal,
    interruptHint: "Ctrl-C detaches",
    decide: async (waiting) => canAsk() && askPerson(client, waiting, { signal, leave: "detach" }),
  }).catch((error: unknown) => {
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
  say("");
  if (task.state === "cancelled") print(`Task ${task.id} is cancelled.`);
  else if (task.state !== "done") print(...requestLines(task, columns(process.stdout)));
  else {
    // The verdict and the exit code stand even if the list of files cannot be had.
    const files = await client.snapshot(task.id).then(fileLines, () => []);
    print(...resultLines(task), ...files, dim(`  ${spent(task)}`));
  }
}
