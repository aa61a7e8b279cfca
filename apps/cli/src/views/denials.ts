import type { Task } from "@shonin/core/api/task";
import { describeCall, openDenials } from "@shonin/core/task/denials";
import { firstLine } from "@shonin/core/text/clean";
import { shellLine } from "@shonin/core/text/shell-word";
import { callerIs } from "../caller.ts";
import { bold, cyan } from "../terminal/style.ts";
import { shortHash } from "./settings.ts";

const flags = { allow: "--allow", allowTools: "--allow-tool" };

export const allowedNote = "More calls are allowed now. Make those that were denied, and plan again.";

/** Each denied call, with the command that allows it and goes on. */
export function denialLines(task: Task): string[] {
  const rows = openDenials(task).flatMap((denial) => {
    const { setting, entry } = denial.grant;
    return [
      `  ${firstLine(describeCall(denial), 100)}`,
      ...(callerIs("approver")
        ? [`    ${cyan(`shonin ${replyCommand(task, shellLine([flags[setting], entry]))}`)}`]
        : []),
    ];
  });
  return rows.length === 0 ? [] : ["", bold("The agent was denied these calls"), ...rows];
}

/** It names the park or the plan, so that it can answer no later one. At the gate, the answer is a revision. */
export function replyCommand({ id, state, plan, parked }: Task, rest?: string): string {
  const words = rest ? `${id} ${rest}` : id;
  if (state === "awaiting_approval" && plan) return `revise ${words} --plan ${shortHash(plan)}`;
  return `reply ${words}${parked ? ` --park ${parked.id}` : ""}`;
}
