import type { CheckRun } from "../api/checks.ts";
import type { Change, Failure } from "../api/events.ts";
import type { Parked, Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { raiseEffort } from "../project/effort.ts";
import { plural } from "../text/plural.ts";
import { describeLeftOut, flaky } from "../verification/findings.ts";
import { areAllKnown, hasNoNewFailure } from "../verification/known-failures.ts";
import { verificationBy } from "../verification/read.ts";
import { type JobResult, Refusal } from "./commands.ts";
import { conclude } from "./conclude.ts";
import { hasUnheardReply } from "./notes.ts";
import type { Machine, TaskRecord } from "./record.ts";

const stallAfter = 3;
const mostRefusedMessages = 3;
const outageWaitMinutes = [0.5, 1.5, 4, 8, 16];

export function nothingChanged({ leftOut }: TaskRecord): Parked {
  const said = `The agent said that it was done, but it changed no file${leftOut.length > 0 ? " that could be committed" : ""}.`;
  return { reason: "no_change", message: [said, ...leftOut.map(describeLeftOut)].join("\n") };
}

/** After a run with no new failure, and its audit: deliver, or ask a person. */
export function decideAfterPass(
  task: TaskRecord,
  { run, checks, audited, preview }: Extract<JobResult, { type: "report_pass" }>,
): Change[] {
  const snapshot = requireOwnRun(task, run);
  const verification = verificationBy(run);
  const isExcused = run.knownFailures === undefined || areAllKnown(run.knownFailures, task);
  if (verification === null || !isExcused || checks.some(({ status }) => status === "failed"))
    throw new Refusal("That run did not pass.");
  const finished: Change = { type: "tests_finished", run, checks, failure: null };
  if (snapshot.isEmpty) return [finished, { type: "parked", ...nothingChanged(task) }];

  const failedBefore = task.machine.failedTrees[snapshot.tree];
  const findings = failedBefore ? [...audited.findings, flaky(failedBefore)] : audited.findings;
  return [
    finished,
    { type: "audited", ...audited, findings, wantsMutation: task.settings.mutation },
    ...conclude(task, { verification, findings, preview }),
  ];
}

/** After a run that did not pass: try again, try harder, or ask a person. */
export function decideAfterFailure(
  task: TaskRecord,
  { run, checks, failure, setupProblem }: Extract<JobResult, { type: "report_failure" }>,
): Change[] {
  requireOwnRun(task, run);
  const finished: Change = { type: "tests_finished", run, checks, failure };
  // What a person has said meanwhile may be the cure, so the agent hears it first.
  if (setupProblem !== null && !hasUnheardReply(task))
    return [finished, { type: "parked", reason: "setup", message: setupProblem }];
  return [finished, ...afterFailure(task, run, failure, checks)];
}

export function decideAfterRefusedMessage({ machine }: TaskRecord, report: string): Change[] {
  const refused: Change = { type: "message_refused", report };
  if (machine.spent.refusedMessages + 1 < mostRefusedMessages) return [refused];
  const message = `The commit-msg hook refused ${mostRefusedMessages} messages in a row.\n${report}`;
  return [refused, { type: "parked", reason: "stalled", message }];
}

export function decideAfterOutage(
  { machine }: TaskRecord,
  { at, message, hadWorked }: Extract<JobResult, { type: "report_outage" }>,
): Change[] {
  const minutes = outageWaitMinutes[hadWorked ? 0 : machine.outages];
  if (minutes === undefined) {
    const cause = `The model's API failed on ${outageWaitMinutes.length + 1} tries in a row.`;
    return [{ type: "parked", reason: "agent_error", message: `${cause}\n${message}` }];
  }
  const until = new Date(Date.parse(at) + minutes * 60_000).toISOString();
  return [{ type: "waiting_began", for: "outage", until, ...(hadWorked && { hadWorked }) }];
}

/** Whether a reply asks only for the server's run again: what stopped the task was none of the agent's doing. */
export function isWorthRetrying(task: Task, text: string | null): boolean {
  const { parked, findings, testRuns, commit, settings } = task;
  if (text !== null || parked === null || settings.test === false) return false;
  if (parked.reason === "evidence") return findings.some(({ kind }) => kind === "could_not_run");
  const run = testRuns.at(-1);
  return run?.commit === commit && !hasNoNewFailure(run) && areAllKnown(run.failedTests, task);
}

export function countIdenticalFailures({ machine }: TaskRecord, failure: Failure): number {
  return machine.lastFailure?.signature === failure.signature ? machine.spent.identicalFailures + 1 : 1;
}

function requireOwnRun({ machine, settings }: TaskRecord, run: TestRun): NonNullable<Machine["snapshot"]> {
  if (run.commit === machine.snapshot?.commit && run.command === settings.test) return machine.snapshot;
  throw new Refusal("That run is not of this task's commit and test command.");
}

function afterFailure(task: TaskRecord, run: TestRun, failure: Failure, checks: CheckRun[]): Change[] {
  const summary = checks.find(({ status }) => status === "failed")?.summary ?? run.summary;
  const { snapshot, lastFailure, spent } = task.machine;
  const identical = countIdenticalFailures(task, failure);
  const park = (reason: Parked["reason"], why: string): Change[] => [
    { type: "parked", reason, message: `${why} ${summary}` },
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
