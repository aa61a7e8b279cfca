import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { needsPerson } from "@shonin/core/task/states";
import { canAsk } from "../terminal/ask.ts";
import { progressLines } from "../views/progress.ts";
import { askPerson } from "./decide.ts";
import { type Following, showUntilSettled } from "./follow.ts";

const pollMs = 250;

/** Follows a merge through every rebase, until it has ended or the task is left waiting for a person. */
export async function followMerge(client: Client, from: Task, signal: AbortSignal): Promise<Task> {
  const following: Following = {
    signal,
    interruptHint: "Ctrl-C detaches",
    decide: async (waiting) => canAsk() && askPerson(client, waiting, { signal, leave: "detach" }),
    describe: (event, width) => (event.type === "merge_finished" ? [] : progressLines(event, width)),
  };
  let task = from;
  while (task.merge?.status === "pending" && task.state !== "cancelled") {
    if (needsPerson(task.state) && !(await following.decide(task))) break;
    if (task.state === "done") await untilChanged(client, task, signal);
    task = await showUntilSettled(client, task, following);
  }
  return task;
}

/** A done task's stream has ended, so there is nothing to follow. */
async function untilChanged(client: Client, { id, seq }: Task, signal: AbortSignal): Promise<void> {
  while ((await client.getTask(id)).seq === seq) {
    await sleep(pollMs);
    signal.throwIfAborted();
  }
}
