import type { Change, Stamp } from "../api/events.ts";
import type { Parked } from "../api/task.ts";
import { readVerification } from "../verification/read.ts";
import { equivalentPart } from "./cost.ts";
import { voidEvidence } from "./evolve-evidence.ts";
import { countIdenticalFailures } from "./loop.ts";
import { checkingStep, queue } from "./next-step.ts";
import { heard, layoutNotes } from "./notes.ts";
import type { TaskRecord, Update } from "./record.ts";
import { stateDuring } from "./states.ts";

/** What a step changes, from its claim to its result. */
export function stepUpdate(task: TaskRecord, event: Change & Stamp): Update | null {
  const { machine } = task;
  switch (event.type) {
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
      const added = task.agent.billing === "subscription" ? event.costUsd - (task.costUsd ?? 0) : 0;
      return {
        costUsd: event.costUsd,
        equivalentUsd: equivalentPart(task) + added,
        machine: { conversation },
      };
    }

    case "plan_proposed":
      return { state: "awaiting_approval", plan: event.plan, machine: { lease: null, ...heard(machine) } };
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
    case "waiting_began": {
      const waiting = { for: event.for, until: event.until };
      // A test slot frees up soon. A rate limit can last for days, so no worker is held through one.
      if (event.for === "test_slot") return { waiting };
      const interruption = machine.lease ? "released" : machine.interruption;
      return { ...queue(task, machine.step, { interruption }), waiting };
    }
    case "waiting_ended":
      return { waiting: null };
    default:
      return null;
  }
}
