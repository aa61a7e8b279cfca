import type { Change, Stamp } from "../api/events.ts";
import { nothingSpent } from "./begin.ts";
import { type Decision, Refusal } from "./commands.ts";
import { voidEvidence } from "./evolve-evidence.ts";
import { checkingStep, queue } from "./next-step.ts";
import type { Note, TaskRecord, Update } from "./record.ts";

export function decideMerge(task: TaskRecord, decision: Extract<Decision, { type: "merge" }>): Change[] {
  const { id, state, merge, base } = task;
  const { by, into } = decision;
  if (merge && merge.status !== "refused") {
    if (into === undefined || into === merge.target) return [];
    throw new Refusal(`Task ${id} has a merge into ${merge.target} already, which is ${merge.status}.`);
  }
  if (state !== "done") throw new Refusal(`Task ${id} cannot be merged: its state is ${state}, not done.`);
  const allowSelfChecked = decision.allowSelfChecked === true;
  const obstacle = whyNotLand(task, allowSelfChecked);
  if (obstacle) throw new Refusal(obstacle);
  return [{ type: "merge_requested", target: into ?? base.ref, allowSelfChecked, by }];
}

/** Asked again just before landing, since a reply can have changed how the work was checked. */
export function whyNotLand(
  { id, verification, machine }: TaskRecord,
  allowSelfChecked: boolean,
): string | null {
  if (machine.hasFailedRecheck)
    return `Task ${id} failed its recheck. Recheck it again, or reply to have it mended.`;
  if (verification?.kind === "server" || allowSelfChecked) return null;
  return `The server ran no tests on task ${id}. To merge it all the same, pass --allow-self-checked (allowSelfChecked in the API).`;
}

export function mergeUpdate(task: TaskRecord, event: Change & Stamp): Update | null {
  const { at, seq } = event;
  const { machine, merge } = task;
  switch (event.type) {
    case "merge_requested": {
      const { target, allowSelfChecked, by } = event;
      return {
        merge: { status: "pending", target, allowSelfChecked, message: `Merging into ${target}.`, by, at },
        machine: { checks: { ...machine.checks, merge: { seq, at } } },
      };
    }
    case "merge_finished":
      return {
        merge: merge && { ...merge, status: event.status, message: event.message, at },
        machine: { checks: { ...machine.checks, merge: null } },
      };
    case "rebased": {
      const { base, commit, tree, conflicts } = event;
      const voided = voidEvidence(task);
      const next = queue(task, conflicts ? "implement" : checkingStep(task.settings), {
        ...voided.machine,
        snapshot: { commit, tree, isEmpty: false },
        conflicts: conflicts?.paths ?? [],
        notes: [...machine.notes, rebaseNote(base.ref, conflicts?.report)],
        checked: null,
        lastFailure: null,
        spent: nothingSpent,
      });
      return { ...voided, ...next, base, commit, verification: null, branch: null };
    }
    default:
      return null;
  }
}

function rebaseNote(target: string, conflicts: string | undefined): Note {
  const moved = `${target} has moved, so your work was rebased onto it, and your folder was made anew. Keep what others have changed.`;
  const text = conflicts
    ? `${moved} Resolve these conflicts, and leave no conflict marker:\n${conflicts}`
    : moved;
  return { kind: "rebased", text, isNew: true };
}
