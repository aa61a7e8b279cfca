import { accountKey } from "../accounts/key.ts";
import type { Change, Stamp } from "../api/events.ts";
import type { Parked } from "../api/task.ts";
import { patchSettings } from "../project/resolve.ts";
import { readVerification } from "../verification/read.ts";
import { nothingSpent } from "./begin.ts";
import { awaitsTask } from "./chain.ts";
import { awaitsBaseline, baselineKeys } from "./checks.ts";
import { consequenceOf, evidenceUpdate, voidEvidence } from "./evolve-evidence.ts";
import { countIdenticalFailures } from "./loop.ts";
import { mergeUpdate } from "./merge.ts";
import { checkingStep, queue } from "./next-step.ts";
import { heard, layoutNotes, replyNotes } from "./notes.ts";
import type { TaskRecord, Update } from "./record.ts";
import { type Step, stateDuring } from "./states.ts";

type Event = Change & Stamp;

/** The task after one more event. An event of a type that this version does not know changes nothing. */
export function evolve(task: TaskRecord, event: Event): TaskRecord {
  const update = updateFor(task, event) ?? evidenceUpdate(task, event) ?? mergeUpdate(task, event);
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

function updateFor(task: TaskRecord, event: Event): Update | null {
  const { machine } = task;
  switch (event.type) {
    case "base_fixed":
      return { base: event.base, after: event.after, machine: { lacksBase: event.isWaiting } };
    case "taken_over":
      return { machine: { isTakenOver: true } };
    case "step_started":
      return {
        state: stateDuring[event.step],
        waiting: null,
        machine: { lease: { token: event.token, worker: event.worker }, worker: event.worker },
      };
    case "worker_left":
      return { machine: { worker: null } };
    case "step_released":
      return queue(task, machine.step, { interruption: machine.interruption ?? "released" });
    case "step_lost":
      return queue(task, machine.step, { interruption: "lost" });

    case "agent_started": {
      const isSame = machine.conversation?.id === event.conversation;
      return {
        agent: event.agent,
        machine: isSame
          ? {}
          : { conversation: { id: event.conversation, costUsd: 0, worker: machine.worker } },
      };
    }
    case "conversation_named":
      return {
        machine: {
          conversation: machine.conversation && { ...machine.conversation, id: event.conversation },
        },
      };
    case "cost_reported": {
      const conversation = machine.conversation && {
        ...machine.conversation,
        costUsd: event.conversationCostUsd,
      };
      return { costUsd: event.costUsd, machine: { conversation } };
    }

    case "plan_proposed":
      return { state: "awaiting_approval", plan: event.plan, machine: { lease: null, ...heard(machine) } };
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

    case "snapshot_taken": {
      const { commit, tree, isEmpty } = event;
      return { commit, machine: { snapshot: { commit, tree, isEmpty }, checked: null } };
    }
    case "implemented": {
      const spent = { ...machine.spent, attempts: machine.spent.attempts + 1 };
      return {
        ...queue(task, checkingStep(task.settings), { spent, isTakenOver: false, ...heard(machine) }),
        attempts: event.attempt,
      };
    }
    case "tests_finished": {
      const { failure } = event;
      const lastFailure = failure && { ...failure, tree: machine.snapshot?.tree ?? "", isNew: true };
      const spent = {
        ...machine.spent,
        identicalFailures: failure ? countIdenticalFailures(task, failure) : 0,
      };
      const hasRun = lastFailure && event.run.outcome !== "not_started";
      const failedTrees = {
        ...machine.failedTrees,
        ...(hasRun && { [lastFailure.tree]: event.run.failedTests }),
      };
      return { testRuns: [...task.testRuns, event.run], machine: { lastFailure, spent, failedTrees } };
    }
    case "effort_raised":
      return { machine: { spent: { ...machine.spent, raisedEffort: event.effort } } };
    case "handed_back":
      return queue(task, "implement");
    case "layout_handed_back": {
      const voided = voidEvidence(task);
      const notes = [...machine.notes, ...layoutNotes(task)];
      const spent = { ...machine.spent, hasSeenLayout: true };
      return { ...voided, ...queue(task, "implement", { ...voided.machine, notes, spent }) };
    }
    case "checked":
      return queue(task, "deliver", { checked: event.verification, isTakenOver: false });
    case "done": {
      const { branch, commit } = event;
      const verification = readVerification(event.verification, commit, task.testRuns);
      return {
        state: "done",
        branch,
        commit,
        verification,
        machine: { lease: null, pushed: { branch, commit } },
      };
    }

    case "parked": {
      const parked: Parked = { reason: event.reason, message: event.message };
      const hasAnswered = event.reason === "question" || event.reason === "blocked";
      return {
        state: "needs_human",
        parked,
        waiting: null,
        machine: { lease: null, isTakenOver: false, ...(hasAnswered && heard(machine)) },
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
        merge: task.merge?.status === "pending" ? task.merge : null,
      };
    }

    case "waiting_began": {
      const waiting = { for: event.for, until: event.until };
      // A test slot frees up soon. A rate limit can last for days, so no worker is held through one.
      if (event.for === "test_slot") return { waiting };
      const interruption = machine.lease ? "released" : machine.interruption;
      return { ...queue(task, machine.step, { interruption }), waiting };
    }
    case "waiting_ended":
      return { waiting: null };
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
