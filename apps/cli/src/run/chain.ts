import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { describeWaiting } from "@shonin/core/task/narrate";
import { firstLine } from "@shonin/core/text/clean";
import { callerIs } from "../caller.ts";
import { exitCodeFor } from "../exit.ts";
import { attend } from "../follow/attend.ts";
import { table } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, cyan, dim } from "../terminal/style.ts";
import { mergeCommands } from "../views/next.ts";
import { stateLabel } from "../views/verdict.ts";

type Options = { detach?: boolean; json?: boolean };

/** Follows a chain's tasks in turn, as far as they go without a person who is not here. */
export async function attendChain(client: Client, chain: Task[], { detach, json }: Options): Promise<void> {
  if (detach) {
    if (json) printJson(chain);
    else print(...chain.map(({ id }) => id));
    say("", `  ${cyan("shonin backlog")}  ${dim("See how far they are")}`);
    return;
  }

  const first = chain[0]?.after;
  if (first) say(`The chain goes on after task ${bold(first)}.`);
  for (const [index, { id }] of chain.entries()) {
    const task = await client.getTask(id);
    say("", `${dim(`${index + 1}/${chain.length}`)} Task ${bold(id)} ${firstLine(task.prompt, 50)}`);
    if (index === 0 && task.waiting) say(describeWaiting(task.waiting));
    // The next task waits for this one, so following it would never end.
    if ((await attend(client, task, { json, isInChain: true })).state !== "done") break;
  }

  const tasks = await Promise.all(chain.map(({ id }) => client.getTask(id)));
  process.exitCode = Math.max(...tasks.map(exitCodeFor));
  if (json) printJson(tasks);
  say("", ...table(tasks.map((task) => [bold(task.id), stateLabel(task), firstLine(task.prompt, 40)])));
  const done = tasks.filter(({ state }) => state === "done");
  if (done.length > 0 && callerIs("approver"))
    say("", ...mergeCommands(done).map((command) => `  ${cyan(`shonin ${command}`)}`));
}
