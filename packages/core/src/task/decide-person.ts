import type { AttachedFile } from "../api/collaboration.ts";
import type { Change } from "../api/events.ts";
import { maxAttachments } from "../api/limits.ts";
import type { Plan } from "../api/task.ts";
import type { SettingsPatch } from "../project/settings.ts";
import { readVerification, verdictRun, verificationBy } from "../verification/read.ts";
import { whyNotAfford } from "./budget.ts";
import { type Decision, Refusal } from "./commands.ts";
import { decideDelivery, takeIn } from "./delivery.ts";
import { awaitsProvider, wasCutShort } from "./jobs.ts";
import { decideMerge } from "./merge.ts";
import type { TaskRecord } from "./record.ts";
import { decideRewind } from "./rewind.ts";
import { decideMessage, decidePause } from "./steering.ts";

const onQuestions: Decision["type"][] = ["reply", "say", "pause", "cancel"];

export function decideForPerson(task: TaskRecord, decision: Decision): Change[] {
  const { by } = decision;
  if (task.kind === "question" && !onQuestions.includes(decision.type))
    throw new Refusal(`Task ${task.id} is a question, so it has no plan, commit or branch.`);
  switch (decision.type) {
    case "approve": {
      const { planHash: hash, note } = decision;
      requirePlan(task, hash, "approve");
      return [...changeSettings(task, decision), { type: "plan_approved", hash, ...(note && { note }), by }];
    }

    case "edit_plan": {
      const { text, hash } = decision;
      const current = requirePlan(task, decision.planHash, "edit");
      if (text.trim() === current.text.trim()) return [];
      return [{ type: "plan_proposed", plan: { text, hash, revision: current.revision + 1, by } }];
    }

    case "revise":
      requireGate(task, "send back");
      if (decision.planHash !== undefined) requirePlan(task, decision.planHash, "revise");
      return [
        ...changeSettings(task, decision),
        ...attach(task, decision),
        { type: "plan_sent_back", note: decision.note, by },
      ];

    case "reply": {
      const { comments = [], parkId } = decision;
      if (parkId !== undefined) requirePark(task, parkId);
      const shown = attach(task, decision);
      if (comments.length > 0) shown.push({ type: "lines_commented", comments, by });
      const text = decision.text ?? (shown.length > 0 ? "" : null);
      requireListener(task, text !== null || Object.keys(decision.settings ?? {}).length > 0);
      const changes = changeSettings(task, decision, task.machine.isTakenOver && text === null);
      // Words are for the agent, and the tests or a push would not read them.
      const leavesStep = text !== null && wasCutShort(task);
      const replied: Change = { type: "replied", text, ...(leavesStep && { leavesStep }), by };
      return [...takeIn(task, decision), ...changes, ...shown, replied];
    }

    case "say":
      return decideMessage(task, decision.text, by);

    case "pause":
      return decidePause(task, by);

    case "rewind":
      return decideRewind(task, decision);

    case "accept": {
      const { commit } = decision;
      requireFindings(task, commit);
      if (task.machine.isTakenOver)
        throw new Refusal(
          `A person has worked in the folder of task ${task.id}, and that commit lacks it. Reply first, then accept.`,
        );
      const run = task.testRuns.at(-1);
      const claim = task.settings.test === false ? { kind: "self" } : run && verificationBy(run);
      const verification = readVerification(claim, commit, task.testRuns);
      return [
        { type: "findings_accepted", commit, by },
        { type: "checked", verification },
      ];
    }

    case "recheck":
      if (!verdictRun(task)) {
        const cause =
          task.state === "done" ? "the server ran no tests on it" : `its state is ${task.state}, not done`;
        throw new Refusal(`Task ${task.id} has no passing run to recheck: ${cause}.`);
      }
      if (task.recheck?.status === "pending") return [];
      if (task.merge?.status === "pending")
        throw new Refusal(
          `Task ${task.id} is being merged, which a recheck could no longer stop. Ask once it has ended.`,
        );
      return [{ type: "recheck_requested", by }];

    case "take_in":
    case "sign":
    case "open_pull_request":
      return decideDelivery(task, decision);

    case "merge":
      return decideMerge(task, decision);

    case "take_over":
      if (task.state !== "needs_human")
        throw new Refusal(`Only a parked task can be taken over, and task ${task.id} is ${task.state}.`);
      if (!task.approval)
        throw new Refusal(
          `Task ${task.id} has no approved plan, so its folder may not change. Reply to it instead.`,
        );
      return [{ type: "taken_over", by }];

    case "cancel":
      if (task.state === "done") {
        const place = task.branch ? ` Its work is on ${task.branch}.` : "";
        throw new Refusal(`Task ${task.id} is done, so there is nothing to cancel.${place}`);
      }
      return task.state === "cancelled" ? [] : [{ type: "cancelled", by }];
  }
}

function requireGate(task: TaskRecord, verb: string): void {
  if (task.state === "awaiting_approval") return;
  throw new Refusal(
    `Task ${task.id} has no plan to ${verb}: its state is ${task.state}, not awaiting_approval.`,
  );
}

function requirePlan(task: TaskRecord, hash: string, verb: string): Plan {
  requireGate(task, verb);
  if (task.plan?.hash === hash) return task.plan;
  throw new Refusal(
    `That is not the current plan. Task ${task.id} is at revision ${task.plan?.revision}; read that one, and ${verb} it by its hash.`,
  );
}

function requireFindings(task: TaskRecord, commit: string): void {
  if (task.parked?.reason !== "evidence" || task.findings.length === 0) {
    const place = task.parked ? `it is parked for ${task.parked.reason}` : `its state is ${task.state}`;
    throw new Refusal(`Task ${task.id} has no findings to accept: ${place}.`);
  }
  if (commit !== task.commit)
    throw new Refusal(
      `The findings are about commit ${task.commit}. Look at that one, and accept it by its full id.`,
    );
}

function requirePark({ id, parked, state }: TaskRecord, parkId: string): void {
  if (parked?.id === parkId) return;
  const now = parked ? `it has parked again, for ${parked.reason}` : `its state is ${state}`;
  throw new Refusal(`Task ${id} has moved on from what that reply answers: ${now}. Look at it again.`);
}

function requireListener(task: TaskRecord, saysSomething: boolean): void {
  if (task.parked?.reason === "question" && !saysSomething && !task.machine.isTakenOver)
    throw new Refusal(`Task ${task.id} has asked a question, and the reply is blank. Answer it in words.`);
  if (task.state === "needs_human" || awaitsProvider(task)) return;
  if (task.state === "done" && task.merge && task.merge.status !== "refused")
    throw new Refusal(
      `Task ${task.id} is on its way into ${task.merge.target}, or there already. Start a new task.`,
    );
  if (task.state === "done" && saysSomething) return;
  const fixes: Partial<Record<TaskRecord["state"], string>> = {
    done: "To ask for more, say what.",
    awaiting_approval: "Approve its plan, or send it back with a note.",
    cancelled: "Start a new task.",
  };
  const fix = fixes[task.state] ?? "Send the agent a message, or reply once it is parked or done.";
  throw new Refusal(`Task ${task.id} is not waiting for a reply: its state is ${task.state}. ${fix}`);
}

function attach(task: TaskRecord, { files = [], by }: { files?: AttachedFile[]; by: string }): Change[] {
  if (task.attachments.length + files.length > maxAttachments.inTask)
    throw new Refusal(
      `Task ${task.id} has ${task.attachments.length} attachments, and the limit is ${maxAttachments.inTask}.`,
    );
  return files.length > 0 ? [{ type: "files_attached", files, by }] : [];
}

/** `isFree`: no turn of the agent follows. */
function changeSettings(
  task: TaskRecord,
  { settings = {}, by }: { settings?: SettingsPatch; by: string },
  isFree = false,
): Change[] {
  const obstacle = isFree ? null : whyNotAfford(task, settings);
  if (obstacle) throw new Refusal(obstacle);
  return Object.keys(settings).length > 0 ? [{ type: "settings_changed", settings, by }] : [];
}
