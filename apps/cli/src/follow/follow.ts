import type { Client } from "@shonin/client/client";
import type { TaskEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { isHeldUpBy, jobEndedBy, jobOf } from "@shonin/core/task/pending";
import { isFinished, isSettled, type SideJob } from "@shonin/core/task/states";
import { describeMessage } from "@shonin/core/task/steering";
import { stripColours } from "@shonin/core/text/clean";
import { columns } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { dim, isFancy } from "../terminal/style.ts";
import { canType } from "../terminal/typing.ts";
import { jobLines, progressLines, stamped, stampWidth } from "../views/progress.ts";
import { wasShown } from "./shown.ts";
import { startStatusLine } from "./status-line.ts";
import { startSteering } from "./steer.ts";
import { taskEvents } from "./stream.ts";

export type Following = {
  signal: AbortSignal;
  /** What Ctrl-C does. */
  interruptHint: string;
  /** Whether a person at a terminal may type to the agent, and pause it. */
  takesKeys?: boolean;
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

/** It goes on past `done` until the `awaited` jobs have ended, and shows what they print. */
export async function showUntilSettled(
  client: Client,
  from: Task,
  following: Omit<Following, "decide">,
  awaited: SideJob[] = [],
): Promise<Task> {
  const until = awaited.length > 0 ? "idle" : "settled";
  let left = awaited;
  const { signal, interruptHint, describe = progressLines } = following;
  let task = from;
  let after = from.seq;
  let activity: string | null = null;
  const steers = following.takesKeys && until === "settled" && canType();
  const stopSteering = steers ? startSteering(client, task.id) : null;
  const hint = steers ? `type to steer · Esc pauses · ${interruptHint}` : interruptHint;
  const stopStatusLine = startStatusLine(() => ({ task, activity }), hint);
  try {
    while (true) {
      for await (const event of taskEvents(client, task.id, { after, until, signal })) {
        if (event.type === "pruned") continue;
        after = event.seq;
        task = keepUp(task, event);
        const job = jobOf(event);
        if (job) {
          // Of a job that nobody waits for, only the commands and notices are news, and none once the task has ended.
          const isNews = event.type !== "command_output" && !isFinished(task.state);
          const isWaitedFor = awaited.includes(job) || isHeldUpBy(task, job);
          // A whole suite's output would push the plan off the screen, so the status line has its latest line.
          const isBrief = !awaited.includes(job) && isFancy(process.stderr);
          if (isWaitedFor && isBrief && event.type === "command_output")
            activity = stripColours(event.text).trim().split("\n").at(-1)?.trim() || activity;
          else if (isNews || isWaitedFor)
            say(
              ...stamped(
                jobLines(event, job, columns(process.stderr) - stampWidth),
                event.at,
                task.createdAt,
              ),
            );
          continue;
        }
        activity = event.type === "agent_activity" ? event.activity : null;
        if (wasShown(event)) continue;
        const lines = describe(event, columns(process.stderr) - stampWidth, task);
        if (event.type === "step_started") lines[0] += stepNote(task, event.step);
        if (event.type === "message_sent")
          lines.push(dim(`  It is ${describeMessage({ status: "queued", arrives: event.arrives }, task)}.`));
        say(...stamped(lines, event.at, task.createdAt));
        left = left.filter((each) => each !== jobEndedBy(event));
        if (until === "idle" && (left.length === 0 || event.type === "parked"))
          return await client.getTask(task.id);
      }
      const latest = await client.getTask(task.id);
      if (latest.seq <= after) return latest;
    }
  } finally {
    stopStatusLine();
    await stopSteering?.();
  }
}

/** Only what the progress shows. The task itself is read again when it settles. */
function keepUp(task: Task, event: TaskEvent): Task {
  if (event.type === "waiting_began") return { ...task, waiting: { for: event.for, until: event.until } };
  if (event.type === "waiting_ended" || event.type === "step_started")
    return { ...task, state: event.state, waiting: null };
  if (event.type === "cost_reported") return { ...task, costUsd: event.costUsd };
  if (event.type === "tokens_reported") return { ...task, tokens: event.tokens };
  if (event.type === "agent_started") return { ...task, agent: event.agent };
  if (event.type === "implemented") return { ...task, state: event.state, attempts: event.attempt };
  if (event.type === "baseline_finished") return { ...task, baseline: event.baseline };
  return "state" in event ? { ...task, state: event.state } : task;
}

function stepNote(task: Task, step: string): string {
  const attempt = step === "implement" ? ` · attempt ${task.attempts + 1}` : "";
  return dim(task.costUsd === null && !task.tokens ? attempt : `${attempt} · ${describeCost(task)}`);
}
