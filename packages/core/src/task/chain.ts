import type { Change } from "../api/events.ts";
import type { TaskRecord, Update } from "./record.ts";
import { isSettled } from "./states.ts";

/** The task that this one waits for has ended. */
export type FollowOn = { type: "follow_on"; before: TaskRecord };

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
  const message = `Task ${before.id}, which this one was to build on, was cancelled. A reply goes on without its work.`;
  return [
    { type: "base_fixed", base: before.base, after: before.after, isWaiting: before.machine.lacksBase },
    { type: "parked", reason: "setup", message },
  ];
}

export function chainUpdate(event: Change): Update | null {
  if (event.type !== "base_fixed") return null;
  return { base: event.base, after: event.after, machine: { lacksBase: event.isWaiting } };
}
