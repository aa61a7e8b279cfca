import { accountKey } from "../accounts/key.ts";
import type { Change, Stamp } from "../api/events.ts";
import { patchSettings } from "../project/resolve.ts";
import { nothingSpent } from "./begin.ts";
import { baselineKeys } from "./checks.ts";
import { voidEvidence } from "./evolve-evidence.ts";
import { checkingStep, queue } from "./next-step.ts";
import { replyNotes } from "./notes.ts";
import type { TaskRecord, Update } from "./record.ts";
import { type Step, stateDuring } from "./states.ts";

/** What a person's decision changes. */
export function personUpdate(task: TaskRecord, event: Change & Stamp): Update | null {
  const { machine } = task;
  switch (event.type) {
    case "plan_sent_back":
      return queue(task, "plan", {
        notes: [...machine.notes, { kind: "revision", text: event.note, isNew: true }],
      });
    case "plan_approved":
      return { ...queue(task, "implement"), approval: { hash: event.hash, by: event.by, at: event.at } };

    case "settings_changed": {
      const settings = patchSettings(task.settings, event.settings);
      const changed = Object.keys(event.settings).map((key) => [key, "task" as const]);
      const step = stateDuring[machine.step] === "verifying" ? checkingStep(settings) : machine.step;
      // Under other commands or limits, a pass after a failure is no sign of flakiness.
      const failedTrees = baselineKeys.some((key) => key in event.settings) ? {} : machine.failedTrees;
      const sources = { ...task.sources, ...Object.fromEntries(changed) };
      const isSameLogin = accountKey(settings) === accountKey(task.settings);
      // A conversation is kept in its login's folder, in its agent's own format.
      const conversation = isSameLogin ? machine.conversation : null;
      return {
        agent: isSameLogin ? task.agent : { ...task.agent, login: null },
        settings,
        sources,
        verification: null,
        machine: { step, checked: null, failedTrees, conversation },
      };
    }

    case "replied": {
      const step = stepAfterReply(task);
      const notes = [...machine.notes, ...replyNotes(task, event.text)];
      const voided = step === "deliver" ? {} : voidEvidence(task);
      const woken = task.waiting?.for === "rate_limit" && { wokenTicket: machine.ticket + 1 };
      const checked = step === "deliver" ? machine.checked : null;
      return {
        ...voided,
        ...queue(task, step, { ...voided.machine, notes, checked, spent: nothingSpent, ...woken }),
        verification: null,
        branch: null,
        merge: mergeAfterReply(task, event),
      };
    }

    case "taken_over":
      return { machine: { isTakenOver: true } };
    case "cancelled":
      return { state: "cancelled", merge: null, parked: null, waiting: null, machine: { lease: null } };

    default:
      return null;
  }
}

function stepAfterReply({ approval, parked, waiting, machine }: TaskRecord): Step {
  if (!approval) return "plan";
  if (machine.isTakenOver) return "implement";
  const runsAgain =
    parked?.reason === "setup" || parked?.reason === "delivery" || parked?.reason === "interrupted";
  return runsAgain || waiting ? machine.step : "implement";
}

/** Whoever asked for a merge did not ask for what another person now tells the agent to do. */
function mergeAfterReply(
  { merge }: TaskRecord,
  { by, text }: { by: string; text: string | null },
): TaskRecord["merge"] {
  if (merge?.status !== "pending") return null;
  if (text === null || by === merge.by) return merge;
  return {
    ...merge,
    status: "refused",
    message: `${by} has since replied, so the merge must be asked for again.`,
  };
}
