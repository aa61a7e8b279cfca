import type { Task } from "@shonin/core/api/task";
import { adviseOnPark } from "@shonin/core/task/advice";
import { describeBudget } from "@shonin/core/task/budget";
import { describeAmount } from "@shonin/core/task/cost";
import { describeCall, openDenials } from "@shonin/core/task/denials";
import { describeWaiting } from "@shonin/core/task/narrate";
import { isSettled } from "@shonin/core/task/states";
import { describeSurvivor, survivorsOf } from "@shonin/core/verification/mutation";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { summaryHeading } from "@shonin/core/verification/wording";
import { endOfFailure, failingChecks } from "../views/failure.ts";
import { nextSteps } from "../views/next.ts";
import { latestRemarks } from "../views/words.ts";
import { data } from "./answer.ts";

const maxQuoteBytes = 8 * 1024;

export function describeTask(task: Task): string[] {
  const { prompt, plan, parked, waiting, branch, notices, settings, findings, state } = task;
  const quote = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [data(title, lines.join("\n"), maxQuoteBytes)];
  const open = state === "done" ? [] : findings.filter(({ accepted }) => !accepted);
  const checks = failingChecks(task);
  const accounts = [...task.conflicts.map(({ summary }) => summary), state === "done" ? task.summary : null];
  return [
    ...standing(task),
    ...(waiting ? [describeWaiting(waiting)] : []),
    ...(branch ? [`Branch: ${branch}`] : []),
    `Spent: ${describeAmount(task)}. Budget: ${describeBudget(task)}.`,
    ...(settings.test === false && task.kind === "change"
      ? ["There is no test command, so only the agent checks the work."]
      : []),
    ...(plan ? [`read_plan has revision ${plan.revision} of the plan.`] : []),
    ...quote("Prompt", [prompt]),
    ...(task.answer === null ? [] : [data(`The answer. ${summaryHeading}`, task.answer)]),
    ...quote(
      summaryHeading,
      [...new Set(accounts)].filter((words) => words !== null),
    ),
    ...quote("Notices", notices),
    ...(parked ? quote(adviseOnPark(parked).title, [parked.message]) : []),
    ...(task.failureReport === null
      ? []
      : quote(
          checks.length > 0 ? "The checks that fail, although no test newly does" : "The failing test run",
          [
            ...(checks.length > 0 ? checks : (task.testRuns.at(-1)?.failedTests.slice(0, 20) ?? [])),
            endOfFailure(task.failureReport),
          ],
        )),
    ...quote(
      "Open findings",
      open.map(({ message }) => message),
    ),
    ...quote(
      "Changes to the new lines that no test notices",
      survivorsOf(task.mutation).map((mutant) => `${mutant.path}:${mutant.line} ${describeSurvivor(mutant)}`),
    ),
    ...quote(
      "The review's remarks, which are a model's opinion and no part of the verdict",
      latestRemarks(task).map(({ path, line, text }) => `${path}:${line} ${text}`),
    ),
    ...quote("Calls that the agent was denied", openDenials(task).map(describeCall)),
    ...whatNext(task),
  ];
}

/** The state and the verdict. A note may quote a test or a page, so the notes are data. */
export function standing(task: Task): string[] {
  if (task.kind === "question")
    return [`Task ${task.id}: ${stateOf(task)}`, "It is a question, so it changes nothing."];
  const { sentence, notes } = describeVerdict(task);
  const noted = notes.map(({ tone, text }) => `${tone}: ${text}`).join("\n");
  return [
    `Task ${task.id}: ${stateOf(task)}`,
    `Verdict: ${sentence}`,
    ...(noted ? [data("Notes on the verdict; pass on every caution", noted, maxQuoteBytes)] : []),
  ];
}

export function stateOf(task: Task): string {
  if (task.state === "done" && task.kind === "question") return "answered";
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
