import type { Change } from "../api/events.ts";
import type { Merge } from "../api/merge.ts";
import type { Parked, Task } from "../api/task.ts";
import { firstLine } from "../text/clean.ts";
import { cutMiddle } from "../text/cut.ts";
import { describeVerdict, type Verdict } from "../verification/verdict.ts";

export type TaskNews = Pick<Task, "id" | "seq" | "state" | "createdBy" | "branch" | "commit"> & {
  project: { id: string; name: string };
  title: string;
  parked: Parked | null;
  verdict: Verdict | null;
  merge?: Pick<Merge, "target" | "message">;
};

export type Message =
  | { type: TaskMessageType; timestamp: string; data: TaskNews }
  | { type: "webhook.test"; timestamp: string; data: { id: string } };

export type TaskMessageType = (typeof types)[keyof typeof types];

const types = {
  plan_proposed: "task.awaiting_approval",
  parked: "task.parked",
  done: "task.done",
  answered: "task.done",
  cancelled: "task.cancelled",
  merge_finished: "task.merge_refused",
} as const;

/** What webhooks are told of these changes, if anything. */
export function messageTypeOf(changes: readonly Change[]): TaskMessageType | null {
  const byChange: Partial<Record<Change["type"], TaskMessageType>> = types;
  return changes.map((change) => isNews(change) && byChange[change.type]).findLast(Boolean) || null;
}

/** The CLI answers a refusal for want of a signature by itself. */
function isNews(change: Change): boolean {
  return change.type !== "merge_finished" || (change.status === "refused" && !change.needsSignature);
}

export function messageAbout(type: TaskMessageType, task: Task, projectName: string): Message {
  const { id, seq, state, createdBy, branch, commit, parked, merge } = task;
  const refusal = type === "task.merge_refused" && merge;
  return {
    type,
    timestamp: task.updatedAt,
    data: {
      id,
      seq,
      state,
      project: { id: task.project, name: projectName },
      title: firstLine(task.prompt, 200),
      createdBy,
      branch,
      commit,
      parked: parked && { reason: parked.reason, message: cutMiddle(parked.message, 2000) },
      verdict: type === "task.done" && task.kind === "change" ? describeVerdict(task) : null,
      ...(refusal && { merge: { target: refusal.target, message: cutMiddle(refusal.message, 2000) } }),
    },
  };
}
