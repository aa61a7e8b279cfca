import type { Baseline } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { limitsFor } from "@shonin/core/project/units";
import { firstNames, type Observed } from "@shonin/core/verification/findings";
import { readJUnit, readTestOutput } from "@shonin/core/verification/reports/read";
import type { TestReport } from "@shonin/core/verification/reports/report";
import { prepareCheckFolder } from "./check-folder.ts";
import { reportFile } from "./report-file.ts";
import { runShell, type ShellRun } from "./shell.ts";
import type { Site } from "./site.ts";

/** `last` is the command that ended it: setup, the build, or the tests. */
export type Tested = Observed & { last: ShellRun };

/** Runs setup, the build and `command` on exactly `commit`, in a folder where no agent works. */
export async function testCommit(site: Site, commit: string, command: string, slot: number): Promise<Tested> {
  const inFolder = { folder: "check", env: { SHONIN_SLOT: String(slot) } } as const;
  const unprepared = await prepareCheckFolder(site, commit, inFolder);
  if (unprepared) {
    const run = toTestRun(site, unprepared, commit, null);
    const summary = `The tests did not run. ${run.summary}`;
    return {
      last: unprepared,
      report: null,
      run: { ...run, command, outcome: "not_started", exitCode: null, summary },
    };
  }

  const file = reportFile(site.workspace.checkFolder, site.task.settings.report);
  await file.remove();
  const last = await runShell(site, { phase: "test", command, ...inFolder });
  const xml = await file.read();
  const report = (xml === null ? null : readJUnit(site.redactor.redact(xml))) ?? readTestOutput(last.output);
  return { last, report, run: toTestRun(site, last, commit, report) };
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

function toTestRun(
  { task, containment }: Site,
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
    isIsolated: containment.isIsolated,
    capBytes: limitsFor(task.settings, "test").memoryBytes,
    durationMs,
    summary,
    counts: report?.counts ?? null,
    failedTests: firstNames(report ? [...report.failed, ...report.broken] : []),
  };
}
