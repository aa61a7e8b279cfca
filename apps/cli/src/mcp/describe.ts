import type { Task } from "@shonin/core/api/task";
import { parkAdvice } from "@shonin/core/task/advice";
import { describeAmount } from "@shonin/core/task/cost";
import { describeWaiting } from "@shonin/core/task/narrate";
import { isSettled } from "@shonin/core/task/states";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { nextSteps } from "../views/next.ts";
import { data } from "./answer.ts";

const maxQuoteBytes = 8 * 1024;

export function describeTask(task: Task): string[] {
  const { prompt, plan, parked, waiting, branch, notices, settings, findings, state } = task;
  const quote = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [data(title, lines.join("\n"), maxQuoteBytes)];
  const open = state === "done" ? [] : findings.filter(({ accepted }) => !accepted);
  return [
    ...standing(task),
    ...(waiting ? [describeWaiting(waiting)] : []),
    ...(branch ? [`Branch: ${branch}`] : []),
    `Spent: ${describeAmount(task)}. Budget: $${settings.budgetUsd}.`,
    ...(settings.test === false ? ["There is no test command, so only the agent checks the work."] : []),
    ...(plan ? [`read_plan has revision ${plan.revision} of the plan.`] : []),
    ...quote("Prompt", [prompt]),
    ...quote("Notices", notices),
    ...(parked ? quote(parkAdvice[parked.reason].title, [parked.message]) : []),
    ...quote(
      "Open findings",
      open.map(({ message }) => message),
    ),
    ...whatNext(task),
  ];
}

/** The state and the verdict. A note may quote a test or a page, so the notes are data. */
export function standing(task: Task): string[] {
  const { sentence, notes } = describeVerdict(task);
  const noted = notes.map(({ tone, text }) => `${tone}: ${text}`).join("\n");
  return [
    `Task ${task.id}: ${stateOf(task)}`,
    `Verdict: ${sentence}`,
    ...(noted ? [data("Notes on the verdict; pass on every caution", noted, maxQuoteBytes)] : []),
  ];
}

export function stateOf(task: Task): string {
  if (task.state === "done") return `done, ${describeVerdict(task).label}`;
  return task.parked ? `${task.state} (${task.parked.reason})` : task.state;
}

export function whatNext(task: Task): string[] {
  const steps = nextSteps(task).map(([command, purpose]) => `  shonin ${command}  # ${purpose}`);
  return [
    ...(isSettled(task.state) ? [] : ["It has not settled. wait_for_task waits until it does."]),
    ...(steps.length === 0 ? [] : ["The person runs one of these next, in their own terminal:", ...steps]),
  ];
}
