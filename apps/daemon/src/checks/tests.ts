import { realpath } from "node:fs/promises";
import type { Baseline } from "@shonin/core/api/evidence";
import type { Task } from "@shonin/core/api/task";
import type { TestRun } from "@shonin/core/api/test-run";
import { limitsFor } from "@shonin/core/project/units";
import { plural } from "@shonin/core/text/plural";
import { describeRun } from "@shonin/core/verification/excerpt";
import { firstNames, type Observed } from "@shonin/core/verification/findings";
import { areAllKnown, namedFailures, withoutEach } from "@shonin/core/verification/known-failures";
import { readReportFile, readTestOutput } from "@shonin/core/verification/reports/read";
import type { TestReport } from "@shonin/core/verification/reports/report";
import { hasFailed } from "@shonin/core/verification/reports/tally";
import {
  hidesExitCode,
  type InspectedCommand,
  inspectTestCommand,
  unreachedCommands,
} from "@shonin/core/verification/test-command";
import { fileReader } from "../git/audit-changes.ts";
import { type CheckFolder, type CheckOptions, inCheckFolder } from "../workspace/check-folder.ts";
import { reportFile } from "../workspace/report-file.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { runShell, type ShellRun } from "../workspace/shell.ts";
import { prepareReporting } from "./test-reports.ts";

/** `last` is the command that ended it: setup, the build, or the tests. */
export type Tested = Observed & { last: ShellRun; shape: InspectedCommand };

/** Runs `command` on exactly `commit`, set up and built, in a folder where no agent works. */
export async function testCommit(
  sandbox: Sandbox,
  commit: string,
  { command = sandbox.settings.test, ...options }: CheckOptions & { command?: string | false } = {},
): Promise<Tested> {
  if (command === false) throw new Error("There is no test command.");
  const { mirror, settings, redactor } = sandbox;
  const shape = await inspectTestCommand(command, fileReader(mirror.path, commit));

  const test = async ({ path: folder, failed }: CheckFolder): Promise<Tested> => {
    if (failed) {
      const run = toTestRun(sandbox, failed, commit, null);
      const summary = `The tests did not run. ${run.summary}`;
      const unstarted = { ...run, command, outcome: "not_started", exitCode: null, summary } as const;
      return { last: failed, shape, report: null, run: unstarted };
    }
    const file = reportFile(folder, settings.report);
    await file.remove();
    const { prelude, readJvmFiles } = await prepareReporting(folder, shape);
    const { services } = settings;
    const ended = await runShell(sandbox, { phase: "test", command, folder, prelude, services });
    const xml = await file.read();
    const jvmFiles = (await readJvmFiles()).map((each) => redactor.redact(each));
    const filed = xml === null ? null : readReportFile(redactor.redact(xml), ended.output, shape);
    const read = chooseReport(
      filed,
      () => readTestOutput(ended.output, shape, jvmFiles, ended.exitCode),
      shape,
    );
    const report = read && withPortableNames(read, await realpath(folder));
    const last = believeReport(ended, report);
    return { last, shape, report, run: toTestRun(sandbox, last, commit, report) };
  };
  return inCheckFolder(sandbox, commit, test, options);
}

/** A run as the baseline of whatever starts from its commit. */
export function toBaseline(tested: Tested): { baseline: Baseline; report: TestReport | null } {
  const { run, last, report } = tested;
  const status = statusOf(tested);
  return {
    baseline: {
      status,
      run,
      report: status === "passing" ? null : describeRun(last, 2048),
      failures: (status === "failing" && namedFailures(report)) || undefined,
    },
    report: status === "unable" ? null : report,
  };
}

/** Marks a run that failed in the task's known failures alone. */
export function excuseKnownFailures(task: Pick<Task, "settings" | "baseline">, tested: Tested): Tested {
  const failures = tested.run.outcome === "failed" ? namedFailures(tested.report) : null;
  if (!failures || !areAllKnown(failures, task)) return tested;
  // Where the known failures leave the exit code at 0, any other code is another command's failure.
  const onBase = task.baseline?.run;
  const areHidden = onBase ? onBase.exitCode === 0 : hidesExitCode(tested.shape) !== null;
  if (areHidden && tested.run.exitCode !== 0) return tested;
  const unreached = unreachedCommands(tested.shape, tested.last.output);
  const knownFailures = withoutEach(failures, tested.report?.repeats ?? []);
  return { ...tested, run: { ...tested.run, knownFailures, unreached } };
}

export function isOverLimit({ outcome }: ShellRun): boolean {
  return outcome === "out_of_memory" || outcome === "timed_out";
}

/** A broken build is ordinary work for the agent. Broken setup, or a missing program, may not be its doing. */
export function cannotStart({ phase, outcome }: ShellRun): boolean {
  return phase === "setup" || outcome === "not_started";
}

export function statusOf({ run, last }: Tested): Baseline["status"] {
  if (run.outcome === "passed") return "passing";
  return cannotStart(last) || isOverLimit(last) ? "unable" : "failing";
}

/** In `a; b`, the second runner's file replaces the first's, and only the output still tells of a failure. */
function chooseReport(
  filed: TestReport | null,
  readPrinted: () => TestReport | null,
  shape: InspectedCommand,
): TestReport | null {
  if (filed && (hasFailed(filed) || hidesExitCode(shape) === null)) return filed;
  const printed = readPrinted();
  return printed && hasFailed(printed) ? printed : (filed ?? printed);
}

/** A pipe, `|| true` or `process.exit(0)` can hide a runner's exit code, but not what it reported. */
function believeReport(run: ShellRun, report: TestReport | null): ShellRun {
  const failures = report ? report.counts.failed + report.broken.length : 0;
  if (run.outcome !== "passed" || failures === 0) return run;
  return {
    ...run,
    outcome: "failed",
    summary: `${run.summary} But the runner reported ${plural(failures, "failure")}.`,
  };
}

/** Runs in different folders must give a test the same name. */
function withPortableNames(report: TestReport, folder: string): TestReport {
  const portable = (names: string[]): string[] => names.map((name) => name.replaceAll(`${folder}/`, ""));
  return {
    ...report,
    failed: portable(report.failed),
    broken: portable(report.broken),
    repeats: report.repeats && portable(report.repeats),
    ran: report.ran && portable(report.ran),
  };
}

function toTestRun(
  { settings, host }: Sandbox,
  last: ShellRun,
  commit: string,
  report: TestReport | null,
): TestRun {
  const { command, outcome, exitCode, peakBytes, durationMs, summary } = last;
  return {
    commit,
    command,
    outcome,
    exitCode,
    peakBytes,
    containment: last.backend,
    isIsolated: host.runner.containment.isIsolated,
    capBytes: limitsFor(settings, "test").memoryBytes,
    durationMs,
    summary,
    counts: report?.counts ?? null,
    failedTests: firstNames(report ? [...report.failed, ...report.broken] : []),
  };
}
