import type { Plan, Task } from "@shonin/core/api/task";
import { adviseOnPark, describeAccepting } from "@shonin/core/task/advice";
import { describeBudget } from "@shonin/core/task/budget";
import { describeCost } from "@shonin/core/task/cost";
import { describeCounts } from "@shonin/core/verification/verdict";
import { callerIs, mayDecide, nameDecider, needsCaller } from "../caller.ts";
import { quote } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { denialLines } from "./denials.ts";
import { baselineLines, findingLines, nameLines } from "./evidence.ts";
import { endOfFailure, failingChecks } from "./failure.ts";
import { shortHash } from "./settings.ts";
import { summaryLines } from "./words.ts";

/** What a task that waits for a person puts before them: why it is parked, or its plan. */
export function requestLines(task: Task, width: number): string[] {
  if (task.parked) {
    const { title, next } = adviseOnPark(task.parked);
    const hasFindings = task.parked.reason === "evidence" && task.findings.length > 0;
    const body = hasFindings
      ? [
          "",
          ...findingLines(task.findings, `shonin diff ${task.id}`, width),
          ...summaryLines(task, width),
          "",
          ...(mayDecide("accept", task) ? [`Accept: ${describeAccepting(task)}`] : []),
        ]
      : [...quote(task.parked.message, width), ...failureLines(task, width)];
    return [bold(yellow(title)), ...body, forCaller(task, next), ...denialLines(task)];
  }
  if (!task.plan) return [];
  const { test } = task.settings;
  return [
    ...planLines(task.plan, width),
    test === false
      ? yellow("There is no test command, so only the agent will check the work.")
      : `The server will run \`${test}\` on the result.`,
    ...(task.baseline ? baselineLines(task.baseline, width) : []),
    dim(`So far: ${describeCost(task)}. Budget: ${describeBudget(task)}.`),
    ...denialLines(task),
  ];
}

export function planLines(plan: Plan, width: number): string[] {
  const editor = plan.by ? dim(` · edited by ${plan.by}`) : "";
  return [
    `${bold(`Plan, revision ${plan.revision}`)} ${dim(shortHash(plan))}${editor}`,
    ...quote(plan.text, width),
  ];
}

function forCaller(task: Task, advice: string): string {
  if (!needsCaller(task)) return `It waits for ${nameDecider(task)}.`;
  const lacksRole = task.parked?.reason === "evidence" && !mayDecide("accept", task);
  const other = callerIs("approver") ? "another" : "an";
  return lacksRole ? `Reply to send it back, or ask ${other} approver to accept the commit.` : advice;
}

/** The failing run that a parked task is stuck on. */
function failureLines(task: Task, width: number): string[] {
  const { failureReport, testRuns } = task;
  const checks = failingChecks(task);
  const run = testRuns.at(-1);
  if (failureReport === null || !run) return [];
  return [
    ...(checks.length > 0
      ? [`What fails is not a test but a check: ${checks.join(", ")}`]
      : [`The last test run (${describeCounts(run)}):`, ...nameLines(run.failedTests, "✗")]),
    ...quote(endOfFailure(failureReport), width, "  "),
  ];
}
