import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { needsPerson, type SideJob } from "@shonin/core/task/states";
import { canAsk } from "../terminal/ask.ts";
import { progressLines } from "../views/progress.ts";
import { askPerson } from "./decide.ts";
import { type Following, showUntilSettled } from "./follow.ts";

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
    const awaited: SideJob[] = task.recheck?.status === "pending" ? ["recheck", "merge"] : ["merge"];
    task = await showUntilSettled(client, task, following, awaited);
  }
  return task;
}
