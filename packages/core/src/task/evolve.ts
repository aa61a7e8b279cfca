import type { Change, Stamp } from "../api/events.ts";
import { awaitsTask, chainUpdate } from "./chain.ts";
import { awaitsBaseline } from "./checks.ts";
import { consequenceOf, evidenceUpdate } from "./evolve-evidence.ts";
import { personUpdate } from "./evolve-person.ts";
import { stepUpdate } from "./evolve-step.ts";
import { mergeUpdate } from "./merge.ts";
import type { TaskRecord, Update } from "./record.ts";

/** The task after one more event. An event of a type that this version does not know changes nothing. */
export function evolve(task: TaskRecord, event: Change & Stamp): TaskRecord {
  const update =
    personUpdate(task, event) ??
    stepUpdate(task, event) ??
    chainUpdate(event) ??
    evidenceUpdate(task, event) ??
    mergeUpdate(task, event);
  if (!update) return task;
  const updated = apply(task, update);
  const next = apply(updated, consequenceOf(updated, event));
  return { ...next, waiting: waitingOf(next), updatedAt: event.at, seq: event.seq };
}

function waitingOf(task: TaskRecord): TaskRecord["waiting"] {
  if (awaitsTask(task)) return { for: "task", until: null };
  if (awaitsBaseline(task)) return { for: "baseline", until: null };
  return task.waiting?.for === "baseline" || task.waiting?.for === "task" ? null : task.waiting;
}

function apply(task: TaskRecord, update: Update): TaskRecord {
  return { ...task, ...update, machine: { ...task.machine, ...update.machine } };
}
