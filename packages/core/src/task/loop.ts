import type { Change, Failure } from "../api/events.ts";
import type { Parked, TestRun } from "../api/task.ts";
import { raiseEffort } from "../project/effort.ts";
import { Refusal, type StepResult } from "./commands.ts";
import type { TaskRecord } from "./record.ts";

const stallAfter = 3;

export const nothingChanged: Parked = {
  reason: "no_change",
  message: "The agent said that it was done, but it changed no file.",
};

/** After a test run: deliver, try again, try harder, or ask a person. */
export function decideAfterTests(
  task: TaskRecord,
  { run, failure, setupProblem }: Extract<StepResult, { type: "report_tests" }>,
): Change[] {
  const { snapshot } = task.machine;
  if (run.commit !== snapshot?.commit || run.command !== task.settings.test) {
    throw new Refusal("That run is not of this task's commit and test command.");
  }
  const finished: Change = { type: "tests_finished", run, failure };
  if (run.outcome === "passed" && run.exitCode === 0) {
    if (snapshot.isEmpty) return [finished, { type: "parked", ...nothingChanged }];
    const { command, commit } = run;
    return [finished, { type: "checked", verification: { kind: "server", command, exitCode: 0, commit } }];
  }
  // Running the step again has not helped, so what the person said with their reply is for the agent.
  const hasNote = task.machine.notes.some((note) => note.isNew);
  if (setupProblem !== null && !hasNote)
    return [finished, { type: "parked", reason: "setup", message: setupProblem }];
  if (!failure) throw new Refusal("A run that did not pass must say how it failed.");
  return [finished, ...afterFailure(task, run, failure)];
}

export function countIdenticalFailures({ machine }: TaskRecord, failure: Failure): number {
  return machine.lastFailure?.signature === failure.signature ? machine.spent.identicalFailures + 1 : 1;
}

export function budgetSpent({ settings }: TaskRecord): Parked {
  return { reason: "budget", message: `The task has reached its budget of $${settings.budgetUsd}.` };
}

function afterFailure(task: TaskRecord, run: TestRun, failure: Failure): Change[] {
  const { snapshot, lastFailure, spent } = task.machine;
  const identical = countIdenticalFailures(task, failure);
  const park = (reason: Parked["reason"], why: string): Change[] => [
    { type: "parked", reason, message: `${why} ${run.summary}` },
  ];

  if (spent.identicalFailures > 0 && lastFailure?.tree === snapshot?.tree) {
    return park(
      "no_change",
      "The agent changed nothing since the last failure, and a second run failed too.",
    );
  }
  if (spent.attempts >= task.settings.maxAttempts) {
    return park("stalled", `The task has used its ${task.settings.maxAttempts} attempt(s).`);
  }
  if (identical < stallAfter) return [{ type: "handed_back" }];

  const effort = raiseEffort(task.settings.effort);
  if (spent.raisedEffort !== null || effort === task.settings.effort) {
    return park("stalled", `The same failure came back ${identical} times in a row.`);
  }
  return [{ type: "effort_raised", effort }, { type: "handed_back" }];
}
