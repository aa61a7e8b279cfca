import type { Change } from "../api/events.ts";
import type { SettingsPatch } from "../project/settings.ts";
import { type Decision, Refusal } from "./commands.ts";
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

function requireListener(task: TaskRecord, saysSomething: boolean): void {
  if (task.state === "needs_human" || task.waiting?.for === "rate_limit") return;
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
