import type { Change } from "../api/events.ts";
import { baselineObstacle } from "./checks.ts";
import { type Claim, type Move, Refusal, type Report } from "./commands.ts";
import { conclude } from "./conclude.ts";
import { budgetSpent, decideAfterFailure, decideAfterPass, nothingChanged } from "./loop.ts";
import { nextStep } from "./next-step.ts";
import { skipsAgent } from "./notes.ts";
import type { TaskRecord } from "./record.ts";
import { agentSteps, type Step } from "./states.ts";

/** The steps that may send each report. One that is not listed may come from any. */
const senders: Partial<Record<Report["type"], Step[]>> = {
  start_agent: agentSteps,
  name_conversation: agentSteps,
  propose_plan: ["plan"],
  record_snapshot: ["implement", "self_check"],
  finish_attempt: ["implement"],
  report_pass: ["verify"],
  report_failure: ["verify"],
  finish_self_check: ["self_check"],
  deliver: ["deliver"],
};

export function decideClaim(task: TaskRecord, { ticket, worker, limitedUntil }: Claim): Change[] {
  const next = nextStep(task);
  if (next?.ticket !== ticket) throw new Refusal(`Task ${task.id} has moved on from that step.`);
  if (worker !== (task.machine.worker ?? worker))
    throw new Refusal(`Task ${task.id} is with another worker.`);
  const costsMoney = agentSteps.includes(next.step) && !skipsAgent(task);
  if (costsMoney && (task.costUsd ?? 0) >= task.settings.budgetUsd)
    return [{ type: "parked", ...budgetSpent(task) }];
  const obstacle = baselineObstacle(task);
  if (obstacle) return [{ type: "parked", ...obstacle }];
  if (costsMoney && limitedUntil && task.machine.wokenTicket !== ticket)
    return [{ type: "waiting_began", for: "rate_limit", until: limitedUntil }];
  return [{ type: "step_started", step: next.step, token: ticket, worker }];
}

export function decideMove(task: TaskRecord, { from }: Move): Change[] {
  return nextStep(task) && task.machine.worker === from ? [{ type: "worker_left", worker: from }] : [];
}

export function decideForStep(task: TaskRecord, report: Report & { token: number }): Change[] {
  const { step, lease, snapshot, checked, conversation, interruption } = task.machine;
  if (lease?.token !== report.token) throw new Refusal(`That step no longer holds task ${task.id}.`);
  if (senders[report.type]?.includes(step) === false)
    throw new Refusal(`A ${step} step cannot ${report.type}.`);

  switch (report.type) {
    case "start_agent":
      return [{ type: "agent_started", agent: report.agent, conversation: report.conversation }];

    case "name_conversation":
      return [{ type: "conversation_named", conversation: report.conversation }];

    case "report_cost": {
      // The figure is for the whole conversation, and it falls when a killed turn drops out of it.
      const added = Math.max(0, report.conversationCostUsd - (conversation?.costUsd ?? 0));
      const costUsd = Math.round(((task.costUsd ?? 0) + added) * 1e6) / 1e6;
      return [{ type: "cost_reported", costUsd, conversationCostUsd: report.conversationCostUsd }];
    }

    case "record_snapshot":
      return [{ type: "snapshot_taken", commit: report.commit, tree: report.tree, isEmpty: report.isEmpty }];

    case "wait_for_slot":
      return [{ type: "waiting_began", for: "test_slot", until: null }];

    case "take_slot":
      return [{ type: "waiting_ended" }];

    case "propose_plan": {
      const revision = (task.plan?.revision ?? 0) + 1;
      return [{ type: "plan_proposed", plan: { text: report.text, hash: report.hash, revision } }];
    }

    case "finish_attempt":
      if (!snapshot) throw new Refusal("An attempt ends with a snapshot, and there is none.");
      return [{ type: "implemented", attempt: task.attempts + 1 }];

    case "report_pass":
      return decideAfterPass(task, report);

    case "report_failure":
      return decideAfterFailure(task, report);

    case "finish_self_check":
      if (snapshot?.isEmpty) return [{ type: "parked", ...nothingChanged }];
      return conclude(task, { verification: { kind: "self" }, findings: [], preview: report.preview });

    case "deliver":
      if (!checked || report.commit !== snapshot?.commit)
        throw new Refusal("Only the checked commit is delivered.");
      return [{ type: "done", branch: report.branch, commit: report.commit, verification: checked }];

    case "wait_for_rate_limit":
      return [{ type: "waiting_began", for: "rate_limit", until: report.until }];

    case "park":
      return [{ type: "parked", reason: report.reason, message: report.message }];

    case "release":
      return [{ type: "step_released", step }];

    case "lose": {
      if (interruption !== "lost") return [{ type: "step_lost", step }];
      const message = `The ${step} step was cut off twice, because the process that ran it died.`;
      return [
        { type: "step_lost", step },
        { type: "parked", reason: "interrupted", message },
      ];
    }
  }
}
