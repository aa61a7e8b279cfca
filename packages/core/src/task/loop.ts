import type { Change, Failure } from "../api/events.ts";
import type { Parked } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { raiseEffort } from "../project/effort.ts";
import { plural } from "../text/plural.ts";
import { flaky } from "../verification/findings.ts";
import { Refusal, type StepResult } from "./commands.ts";
import { conclude } from "./conclude.ts";
import { hasUnheardReply } from "./notes.ts";
import type { Machine, TaskRecord } from "./record.ts";

const stallAfter = 3;

export const nothingChanged: Parked = {
  reason: "no_change",
  message: "The agent said that it was done, but it changed no file.",
};

/** After a passing run and its audit: deliver, or ask a person. */
export function decideAfterPass(
  task: TaskRecord,
  { run, audited, preview }: Extract<StepResult, { type: "report_pass" }>,
): Change[] {
  const snapshot = requireOwnRun(task, run);
  if (run.outcome !== "passed" || run.exitCode !== 0) throw new Refusal("That run did not pass.");
  const finished: Change = { type: "tests_finished", run, failure: null };
  if (snapshot.isEmpty) return [finished, { type: "parked", ...nothingChanged }];

  const failedBefore = task.machine.failedTrees[snapshot.tree];
  const findings = failedBefore ? [...audited.findings, flaky(failedBefore)] : audited.findings;
  const { command, commit } = run;
  const verification = { kind: "server", command, exitCode: 0, commit } as const;
  return [
    finished,
    { type: "audited", ...audited, findings },
    ...conclude(task, { verification, findings, preview }),
  ];
}

/** After a run that did not pass: try again, try harder, or ask a person. */
export function decideAfterFailure(
  task: TaskRecord,
  { run, failure, setupProblem }: Extract<StepResult, { type: "report_failure" }>,
): Change[] {
  requireOwnRun(task, run);
  const finished: Change = { type: "tests_finished", run, failure };
  // Running the step again has not helped, so what the person said with their reply is for the agent.
  if (setupProblem !== null && !hasUnheardReply(task))
    return [finished, { type: "parked", reason: "setup", message: setupProblem }];
  return [finished, ...afterFailure(task, run, failure)];
}

export function countIdenticalFailures({ machine }: TaskRecord, failure: Failure): number {
  return machine.lastFailure?.signature === failure.signature ? machine.spent.identicalFailures + 1 : 1;
}

export function budgetSpent({ settings }: TaskRecord): Parked {
  return { reason: "budget", message: `The task has reached its budget of $${settings.budgetUsd}.` };
}

function requireOwnRun({ machine, settings }: TaskRecord, run: TestRun): NonNullable<Machine["snapshot"]> {
  if (run.commit === machine.snapshot?.commit && run.command === settings.test) return machine.snapshot;
  throw new Refusal("That run is not of this task's commit and test command.");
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
    const attempts = plural(task.settings.maxAttempts, "attempt");
    return park("stalled", `The task has used its ${attempts}.${inherited(task, run)}`);
  }
  if (identical < stallAfter) return [{ type: "handed_back" }];

  const effort = raiseEffort(task.settings.effort);
  if (spent.raisedEffort !== null || effort === task.settings.effort) {
    return park("stalled", `The same failure came back ${identical} times in a row.${inherited(task, run)}`);
  }
  return [{ type: "effort_raised", effort }, { type: "handed_back" }];
}

function inherited({ baseline }: TaskRecord, { failedTests }: TestRun): string {
  const onBase = baseline?.run?.failedTests ?? [];
  const isOld = failedTests.length > 0 && failedTests.every((name) => onBase.includes(name));
  return isOld ? " Those tests fail on the base commit too." : "";
}
