import type { Client } from "@shonin/client/client";
import type { TaskEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { isFinished, isSettled } from "@shonin/core/task/states";
import { columns } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { progressLines, stamped, stampWidth } from "../views/progress.ts";
import { wasShown } from "./shown.ts";
import { startStatusLine } from "./status-line.ts";
import { taskEvents } from "./stream.ts";

export type Following = {
  signal: AbortSignal;
  /** What Ctrl-C does. */
  interruptHint: string;
  /** Called when the task waits for a person. False leaves it waiting. */
  decide(task: Task): Promise<boolean>;
  describe?: (event: TaskEvent, width: number, task: Task) => string[];
};

/** Shows a task's progress from where it stands, until it is finished or left waiting. */
export async function follow(client: Client, from: Task, following: Following): Promise<Task> {
  let task = from;
  while (true) {
    if (isFinished(task.state)) return task;
    if (isSettled(task.state) && !(await following.decide(task))) return task;
    task = await showUntilSettled(client, task, following);
  }
}

export async function showUntilSettled(client: Client, from: Task, following: Following): Promise<Task> {
  const { signal, interruptHint, describe = progressLines } = following;
  let task = from;
  let after = from.seq;
  const stopStatusLine = startStatusLine(() => task, interruptHint);
  try {
    while (true) {
      for await (const event of taskEvents(client, task.id, { after, until: "settled", signal })) {
        if (event.type === "pruned") continue;
        after = event.seq;
        task = keepUp(task, event);
        if (wasShown(event)) continue;
        const lines = describe(event, columns(process.stderr) - stampWidth, task);
        if (event.type === "step_started") lines[0] += stepNote(task, event.step);
        say(...stamped(lines, event.at, task.createdAt));
      }
      const latest = await client.getTask(task.id);
      if (latest.seq <= after) return latest;
    }
  } finally {
    stopStatusLine();
  }
}

/** Only what the progress shows. The task itself is read again when it settles. */
function keepUp(task: Task, event: TaskEvent): Task {
  if (event.type === "cost_reported") return { ...task, costUsd: event.costUsd };
  if (event.type === "agent_started") return { ...task, agent: event.agent };
  if (event.type === "implemented") return { ...task, state: event.state, attempts: event.attempt };
  if (event.type === "baseline_finished") return { ...task, baseline: event.baseline };
  return "state" in event ? { ...task, state: event.state } : task;
}

function stepNote(task: Task, step: string): string {
  const attempt = step === "implement" ? ` · attempt ${task.attempts + 1}` : "";
  return dim(task.costUsd === null ? attempt : `${attempt} · ${describeCost(task)}`);
}
