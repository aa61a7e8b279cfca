import type { Change } from "../api/events.ts";
import type { SettingsPatch } from "../project/settings.ts";
import { readVerification } from "../verification/read.ts";
import { type Decision, Refusal } from "./commands.ts";
import { decideMerge } from "./merge.ts";
import type { TaskRecord } from "./record.ts";

export function decideForPerson(task: TaskRecord, decision: Decision): Change[] {
  const { by } = decision;
  switch (decision.type) {
    case "approve":
      requireGate(task, "approve");
      if (decision.planHash !== task.plan?.hash) {
        throw new Refusal(
          `That is not the current plan. Task ${task.id} is at revision ${task.plan?.revision}; read that one, and approve it by its hash.`,
        );
      }
      return [
        ...changeSettings(decision.settings, by),
        { type: "plan_approved", hash: decision.planHash, by },
      ];

    case "revise":
      requireGate(task, "send back");
      return [{ type: "plan_sent_back", note: decision.note, by }];

    case "reply": {
      const changes = changeSettings(decision.settings, by);
      requireListener(task, decision.text !== undefined || changes.length > 0);
      return [...changes, { type: "replied", text: decision.text ?? null, by }];
    }

    case "accept": {
      const { commit } = decision;
      requireFindings(task, commit);
      const verification = readVerification(
        { kind: task.settings.test === false ? "self" : "server" },
        commit,
        task.testRuns,
      );
      return [
        { type: "findings_accepted", commit, by },
        { type: "checked", verification },
      ];
    }

    case "recheck":
      if (task.verification?.kind !== "server") {
        const cause =
          task.state === "done" ? "the server ran no tests on it" : `its state is ${task.state}, not done`;
        throw new Refusal(`Task ${task.id} has no passing run to recheck: ${cause}.`);
      }
      return task.machine.checks.recheck ? [] : [{ type: "recheck_requested", by }];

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
        throw new Refusal(
          `Task ${task.id} is done, so there is nothing to cancel. Its work is on ${task.branch}.`,
        );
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

function requireListener(task: TaskRecord, saysSomething: boolean): void {
  if (task.state === "needs_human" || task.waiting?.for === "rate_limit") return;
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
  const fix = fixes[task.state] ?? "Reply once it is parked or done.";
  throw new Refusal(`Task ${task.id} is not waiting for a reply: its state is ${task.state}. ${fix}`);
}

function changeSettings(settings: SettingsPatch | undefined, by: string): Change[] {
  return settings && Object.keys(settings).length > 0 ? [{ type: "settings_changed", settings, by }] : [];
}
