import type { Plan, Task } from "@shonin/core/api/task";
import { isBudgetEnforced, parkAdvice } from "@shonin/core/task/advice";
import { describeCost } from "@shonin/core/task/cost";
import { quote } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { baselineLines, findingLines } from "./evidence.ts";

/** What a task that waits for a person puts before them: why it is parked, or its plan. */
export function requestLines(task: Task, width: number): string[] {
  if (task.parked) {
    const { title, next } = parkAdvice[task.parked.reason];
    const hasFindings = task.parked.reason === "evidence" && task.findings.length > 0;
    const body = hasFindings ? ["", ...findingLines(task, width), ""] : quote(task.parked.message, width);
    return [bold(yellow(title)), ...body, next];
  }
  if (!task.plan) return [];
  const { test } = task.settings;
  return [
    ...planLines(task.plan, width),
    test === false
      ? yellow("There is no test command, so only the agent will check the work.")
      : `The server will run \`${test}\` on the result.`,
    ...(task.baseline ? baselineLines(task.baseline, width) : []),
    dim(
      `So far: ${describeCost(task)}. Budget: ${isBudgetEnforced(task.agent) ? `$${task.settings.budgetUsd}` : "not enforced"}.`,
    ),
  ];
}

export function planLines(plan: Plan, width: number): string[] {
  return [`${bold(`Plan, revision ${plan.revision}`)} ${dim(shortHash(plan))}`, ...quote(plan.text, width)];
}

export function shortHash({ hash }: Plan): string {
  return hash.slice(0, 12);
}
