import type { Change } from "../api/events.ts";
import type { Parked } from "../api/task.ts";
import { describeBaseline } from "../verification/verdict.ts";
import { budgetSpent, isBudgetSpent } from "./budget.ts";
import { type Claim, type Delay, type Move, Refusal, type Report, StaleJob } from "./commands.ts";
import { conclude } from "./conclude.ts";
import { distinctDenials } from "./denials.ts";
import { findJob, isStep, type JobName } from "./jobs.ts";
import {
  decideAfterFailure,
  decideAfterOutage,
  decideAfterPass,
  decideAfterRefusedMessage,
  nothingChanged,
} from "./loop.ts";
import { skipsAgent } from "./notes.ts";
import type { TaskRecord } from "./record.ts";
import { resultOf } from "./results.ts";
import { decideAfterReview } from "./review.ts";
import { agentSteps, type JobKind, type SideJob, sideJobs, steps } from "./states.ts";
import { pausedBy, unreadMessages, yieldToPeople } from "./steering.ts";

/** The jobs that may send each report. One that is not listed may come from any. */
const senders: Partial<Record<Report["type"], readonly JobKind[]>> = {
  start_agent: agentSteps,
  name_conversation: agentSteps,
  mark_conversation: agentSteps,
  mark_read: agentSteps,
  propose_plan: ["plan"],
  answer: ["answer"],
  record_summary: ["implement"],
  record_snapshot: ["implement", "self_check"],
  record_left_out: ["implement", "self_check"],
  refuse_message: ["implement", "self_check"],
  finish_attempt: ["implement"],
  report_pass: ["verify"],
  report_failure: ["verify"],
  finish_self_check: ["self_check"],
  report_review_cost: ["review"],
  finish_review: ["review"],
  record_mutant: ["mutation"],
  deliver: ["deliver"],
  park: steps,
  record: sideJobs,
};

/** A cancel calls the job off before the turn's cost and files are stored. */
const lastWords: Report["type"][] = ["report_cost", "report_tokens", "report_review_cost", "record_left_out"];

export function decideClaim(task: TaskRecord, { job: name, worker, limitedUntil }: Claim): Change[] {
  const { machine } = task;
  const job = findJob(task, name);
  if (!job) throw new StaleJob(`Task ${task.id} has moved on from that job.`);
  if (worker !== (job.affinity ?? worker)) throw new Refusal(`Task ${task.id} is with another worker.`);
  const { kind: step, delay } = job;
  if (!isStep(step))
    return [null, "unexplained", "baseline"].includes(delay) ? [] : [{ type: "waiting_ended" }];

  // A step is free while the task has it running only if its lease is gone, as after a restore.
  const lost: Change[] = machine.isRunning ? [{ type: "step_lost", step }] : [];
  if (machine.pausingFor !== null) return [...lost, pausedBy(machine.pausingFor)];
  const costsMoney = agentSteps.includes(step) && !skipsAgent(task);
  const obstacle = costsMoney && isBudgetSpent(task) ? budgetSpent(task) : baselineObstacle(task);
  if (obstacle) return [...lost, { type: "parked", ...obstacle }];
  if (costsMoney && limitedUntil && machine.wokenTicket !== job.ticket)
    return [...lost, { type: "waiting_began", for: "rate_limit", until: limitedUntil }];
  return [...lost, { type: "step_started", step, worker }];
}

export function decideDelay(task: TaskRecord, { job: name, for: cause }: Delay): Change[] {
  const delay = findJob(task, name)?.delay;
  if (!delay || delay === cause) return [];
  // The task then says that it waits for its baseline, which tells more.
  if (name.kind === "baseline" && cause !== "worker")
    return delay === "worker" ? [{ type: "waiting_ended" }] : [];
  return [{ type: "waiting_began", for: cause, until: null }];
}

export function decideMove({ machine }: TaskRecord, { from }: Move): Change[] {
  return machine.worker === from ? [{ type: "worker_left", worker: from }] : [];
}

export function decideReport(task: TaskRecord, report: Report & { job: JobName }): Change[] {
  const { isRunning, ticket } = task.machine;
  const { kind } = report.job;
  const isLastWord =
    lastWords.includes(report.type) && task.state === "cancelled" && report.job.ticket === ticket;
  const isWanted = findJob(task, report.job) !== undefined && (isRunning || !isStep(kind));
  if (!isWanted && (report.type === "release" || report.type === "lose")) return [];
  if (!isWanted && !isLastWord) throw new StaleJob(`Task ${task.id} has moved on from that job.`);
  if (senders[report.type]?.includes(kind) === false)
    throw new Refusal(`A ${kind} job cannot ${report.type}.`);
  const changes = changesFor(task, report, kind);
  return isStep(kind) ? yieldToPeople(task, changes) : changes;
}

function changesFor(task: TaskRecord, report: Report, kind: JobKind): Change[] {
  const { step, snapshot, conversation } = task.machine;
  switch (report.type) {
    case "start_agent": {
      const { agent, forkOf } = report;
      return [{ type: "agent_started", agent, conversation: report.conversation, ...(forkOf && { forkOf }) }];
    }

    case "mark_conversation":
      return [{ type: "conversation_marked", point: report.point }];

    case "mark_read": {
      const ids = unreadMessages(task).flatMap(({ id }) => (report.ids.includes(id) ? id : []));
      return ids.length > 0 ? [{ type: "messages_read", ids }] : [];
    }

    case "record_summary":
      return task.settings.test === false ? [] : [{ type: "work_summarised", text: report.text }];

    case "answer":
      return [{ type: "answered", text: report.text }];

    case "name_conversation":
      return [{ type: "conversation_named", conversation: report.conversation }];

    case "report_cost": {
      // The figure is for the whole conversation, and it falls when a killed turn drops out of it.
      const added = Math.max(0, report.conversationCostUsd - (conversation?.costUsd ?? 0));
      const costUsd = addCost(task, added);
      return [{ type: "cost_reported", costUsd, conversationCostUsd: report.conversationCostUsd }];
    }

    case "report_tokens": {
      const { conversationTokens } = report;
      const added = Math.max(0, conversationTokens - (conversation?.tokens ?? 0));
      return [{ type: "tokens_reported", tokens: (task.tokens ?? 0) + added, conversationTokens }];
    }

    case "report_review_cost": {
      // The author's conversation has cost what it had.
      const { costUsd, tokens, payer } = report;
      const conversationCostUsd = conversation?.costUsd ?? 0;
      return costUsd === null
        ? [
            {
              type: "tokens_reported",
              tokens: (task.tokens ?? 0) + tokens,
              conversationTokens: conversation?.tokens ?? 0,
            },
          ]
        : [{ type: "cost_reported", costUsd: addCost(task, costUsd), conversationCostUsd, payer }];
    }

    case "finish_review":
      return decideAfterReview(task, report);

    case "record_mutant":
      return [{ type: "mutant_tried", mutant: report.mutant }];

    case "record_denials":
      return [{ type: "calls_denied", denials: distinctDenials(report.denials) }];

    case "record_snapshot": {
      const { commit, tree, isEmpty, message } = report;
      return [{ type: "snapshot_taken", commit, tree, isEmpty, message }];
    }

    case "record_left_out":
      return [{ type: "files_left_out", leftOut: report.leftOut }];

    case "refuse_message":
      return decideAfterRefusedMessage(task, report.report);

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

    case "finish_self_check": {
      if (snapshot?.isEmpty) return [{ type: "parked", ...nothingChanged(task) }];
      const { findings = [], preview } = report;
      const added = findings.map((finding): Change => ({ type: "finding_added", finding }));
      return [...added, ...conclude(task, { verification: { kind: "self" }, findings, preview })];
    }

    case "deliver": {
      const checked = resultOf(task, "verdict")?.detail;
      if (!checked || report.commit !== snapshot?.commit)
        throw new Refusal("Only the checked commit is delivered.");
      return [{ type: "done", branch: report.branch, commit: report.commit, verification: checked }];
    }

    case "wait_for_rate_limit":
      return [{ type: "waiting_began", for: "rate_limit", until: report.until }];

    case "report_outage":
      return decideAfterOutage(task, report);

    case "park":
      return [{ type: "parked", reason: report.reason, message: report.message }];

    case "record":
      return report.changes;

    case "fail":
      return giveUp(task, kind, report.cause, "setup");

    case "release":
      return isStep(kind) ? [{ type: "step_released", step }] : [];

    case "lose": {
      const lost: Change[] = isStep(kind) ? [{ type: "step_lost", step }] : [];
      const cause = `The ${kind} ${isStep(kind) ? "step" : "job"} was cut off twice, because the process that ran it died.`;
      return report.isAgain ? [...lost, ...giveUp(task, kind, cause, "interrupted")] : lost;
    }
  }
}

/** What a job comes to when shonin could not run it. That accuses nobody, and passes nothing. */
function giveUp(task: TaskRecord, kind: JobKind, cause: string, reason: Parked["reason"]): Change[] {
  if (kind === "review") return decideAfterReview(task, { comments: [], problem: cause });
  return [isStep(kind) ? { type: "parked", reason, message: cause } : couldNotRun(kind, cause)];
}

function addCost({ costUsd }: TaskRecord, added: number): number {
  return Math.round(((costUsd ?? 0) + added) * 1e6) / 1e6;
}

function couldNotRun(kind: SideJob, cause: string): Change {
  switch (kind) {
    case "mutation":
      return { type: "mutation_finished", status: "unable" };
    case "prepare":
      return { type: "prepared" };
    case "baseline":
      return { type: "baseline_finished", baseline: { status: "unable", run: null, report: cause } };
    case "proof":
      return { type: "proof_finished", proof: { status: "unknown", failed: null }, run: null };
    case "recheck": {
      const message = `Could not run the recheck. ${cause}`;
      return { type: "recheck_finished", status: "unable", message, run: null };
    }
    case "merge":
      return { type: "merge_finished", status: "refused", message: cause };
  }
}

/** No implementing is paid for while the tests cannot run, unless a person has seen that and written to the agent. */
function baselineObstacle({ baseline, machine }: TaskRecord): Parked | null {
  const isFirst = machine.step === "implement" && machine.snapshot === null;
  if (
    !isFirst ||
    baseline?.status !== "unable" ||
    machine.notes.some((note) => note.isNew && note.kind !== "allowed")
  )
    return null;
  const cause = baseline.run
    ? `The tests are unable to run on the base commit. ${baseline.report}`
    : describeBaseline(baseline);
  const way = "If mending that is the task, say so in a reply, and the agent starts all the same.";
  return { reason: "setup", message: `${cause}\n\n${way}` };
}
