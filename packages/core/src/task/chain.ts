import type { Change } from "../api/events.ts";
import type { Parked } from "../api/task.ts";
import type { TaskRecord } from "./record.ts";
import { isSettled } from "./states.ts";

/** The task that this one waits for has ended. */
export type FollowOn = { type: "follow_on"; before: TaskRecord };

const lostPredecessor = ", which this one was to build on, was cancelled. A reply goes on without its work.";

/** Such a park has the reason `setup` in the API and in stored events, so only its message tells. */
export function hasLostPredecessor({ reason, message }: Pick<Parked, "reason" | "message">): boolean {
  return reason === "setup" && message.replace(/^Task \w+/, "") === lostPredecessor;
}

export function awaitsTask({ state, machine }: TaskRecord): boolean {
  return machine.lacksBase && !isSettled(state);
}

export function decideFollowOn(task: TaskRecord, { before }: FollowOn): Change[] {
  if (!awaitsTask(task) || task.after !== before.id) return [];
  if (before.state === "done" && before.commit !== null) {
    const base = { ref: before.base.ref, commit: before.commit };
    return [{ type: "base_fixed", base, after: before.id, isWaiting: false }];
  }
  if (before.state !== "cancelled") return [];
  const message = `Task ${before.id}${lostPredecessor}`;
  return [
    { type: "base_fixed", base: before.base, after: before.after, isWaiting: before.machine.lacksBase },
    { type: "parked", reason: "setup", message },
  ];
}
