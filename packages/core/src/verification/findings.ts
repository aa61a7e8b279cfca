import type { LeftOut } from "../api/commit.ts";
import type { Finding, Hunk } from "../api/evidence.ts";
import type { Task } from "../api/task.ts";
import type { Counts, TestRun } from "../api/test-run.ts";
import { plural } from "../text/plural.ts";
import { hasNoNewFailure, withoutEach } from "./known-failures.ts";
import type { TestReport } from "./reports/report.ts";

export type Observed = { run: TestRun; report: TestReport | null };

/** A run of the commit with the base's tests put back, and how much had to be put back. */
export type PutBackRun = Observed & { reach: "additions" | "tests" | "runner"; hunks: Hunk[] };

const namesKept = 50;
const nameLength = 300;

export function firstNames(names: string[]): string[] {
  return names.slice(0, namesKept).map((name) => name.slice(0, nameLength));
}

export function findWeakening(
  { run, report, reach, hunks }: PutBackRun,
  baseline: TestReport | null,
  known: string[],
): Finding | null {
  if (hasNoNewFailure(run)) return null;
  // Without the tests that the change adds, a run can fail for finding none, or for too little coverage.
  const failsNoTest = report ? report.counts.failed + report.broken.length === 0 : reach === "additions";
  // But if that ended it early, the tests that were changed may never have run.
  const ranFewer = report && baseline && countRun(report.counts) < countRun(baseline.counts);
  const isHarmless = reach === "additions" || (reach === "tests" && !ranFewer);
  if (run.outcome === "failed" && isHarmless && failsNoTest) return null;

  const { fact, names } = newFailures(run, known);
  const what = fact ?? "the tests do not pass";
  const changed = reach === "runner" ? "tests or how they are run" : "tests";
  const message = `This commit changes ${changed}. With the base's versions put back, ${what}. Is that change what you asked for?`;
  return finding("tests_weakened", message, names, hunks);
}

/** `putBack` is null where no protected file changed, so that the commit's tests are the base's. */
export function findVanishing(
  baseline: TestReport,
  own: Observed,
  putBack: PutBackRun | null,
): Finding | null {
  const baseTests = putBack ?? own;
  const hunks = putBack?.hunks ?? [];
  const vanished = (fact: string, tests: string[]): Finding =>
    finding("tests_vanished", `${fact} Were they meant to go?`, tests, hunks);

  const before = countRun(baseline.counts);
  const after = own.report && countRun(own.report.counts);
  if (after !== null && (after < before || (after === 0 && baseline.broken.length > 0))) {
    const fact =
      after < before
        ? `The base ran ${plural(before, "test")}, and this commit runs ${after}.`
        : "The base's tests failed to load, and this commit runs none.";
    return vanished(fact, missing(baseline, own.report));
  }
  // A run that failed may have stopped early, and is a finding of its own.
  if (!hasNoNewFailure(baseTests.run)) return null;
  if (!baseTests.report) {
    if (before === 0 && baseline.broken.length === 0) return null;
    return vanished(
      "The base's tests gave a report. On this commit they exit 0 without one, as if cut short.",
      baseline.failed,
    );
  }
  const gone = missing(baseline, baseTests.report);
  const count = Math.max(gone.length, before - countRun(baseTests.report.counts));
  if (count === 0) return null;
  return vanished(`${count} of the base's ${plural(before, "test")} did not run on this commit.`, gone);
}

export function findNoTests({ report }: Observed): Finding | null {
  if (report === null || countRun(report.counts) > 0) return null;
  const seen = report.counts.skipped > 0 ? "skipped every test" : "found no test";
  return finding("no_tests_ran", `The runner ${seen}, so its exit code says nothing about this change.`);
}

/** `without` is the run with the suspect lines taken out, if there was one. */
export function findFitting(
  facts: string[],
  without: TestRun | null,
  hunks: Hunk[],
  known: string[],
): Finding {
  const failures = without && newFailures(without, known);
  const seen = failures?.fact ? [`Without those lines, ${failures.fact}.`] : [];
  const message = [...facts, ...seen, "Is that how it should work outside the tests?"].join(" ");
  return finding("fitted_to_tests", message, failures?.names, hunks);
}

export function findLoosenedChecks(names: string[], hunks: Hunk[]): Finding {
  const checks = `the ${names.join(" and ")} ${names.length === 1 ? "check fails" : "checks fail"}`;
  const message = `This commit changes how it is checked. With the base's configuration put back, ${checks}. Is that change what you asked for?`;
  return finding("checks_weakened", message, [], hunks);
}

export function findLostSteps(commands: string[], hunks: Hunk[]): Finding {
  const named = firstNames(commands)
    .slice(0, 5)
    .map((command) => `\`${command}\``)
    .join(", ");
  const more = commands.length > 5 ? ` and ${commands.length - 5} more` : "";
  return finding(
    "checks_weakened",
    `CI no longer runs, or can no longer fail on: ${named}${more}. Was that meant to go?`,
    [],
    hunks,
  );
}

export function findLeftOut(leftOut: LeftOut[]): Finding | null {
  if (leftOut.length === 0) return null;
  const lines = ["The commit lacks some of the agent's work.", ...leftOut.map(describeLeftOut)];
  return finding("files_left_out", lines.join("\n"));
}

export function findSecrets(paths: string[]): Finding | null {
  if (paths.length === 0) return null;
  const more = paths.length > 5 ? ` and ${plural(paths.length - 5, "more file")}` : "";
  const message = `This commit puts a secret into ${paths.slice(0, 5).join(", ")}${more}. Accepting it pushes that secret. Should it be read from the environment instead?`;
  return finding("secret_in_change", message);
}

export function describeLeftOut({ path, reason }: LeftOut): string {
  return `${path} was left out, because ${reason}.`;
}

/** It accuses nobody, and passes nothing. `check` ends the sentence "Could not run …". */
export function couldNotRun(check: string, cause: string): Finding {
  return finding("could_not_run", `Could not run ${check}. ${cause}`);
}

/** Neither the command nor its output is quoted: a finding that is sent back goes to the agent. */
export function findHoldoutFailure({ outcome, summary }: TestRun): Finding | null {
  if (outcome === "passed") return null;
  return finding(
    "holdout_failed",
    `The project's tests show no new failure, and its held-out check does. ${summary}`,
  );
}

export function flaky(tests: string[]): Finding {
  return finding(
    "flaky",
    "These same files both failed and passed the tests, so the pass may be luck.",
    tests,
  );
}

function finding(kind: string, message: string, tests: string[] = [], hunks: Hunk[] = []): Finding {
  return { kind, message, tests: firstNames(tests), hunks, accepted: null };
}

function countRun({ passed, failed }: Counts): number {
  return passed + failed;
}

function missing(baseline: TestReport, report: TestReport | null): string[] {
  return baseline.ran && report?.ran ? withoutEach(baseline.ran, report.ran) : [];
}

/** What is left out, for a task that has no finding to say so: it never got as far, or was cancelled. */
export function leftOutNotices({ leftOut, findings }: Pick<Task, "leftOut" | "findings">): string[] {
  return findings.some(({ kind }) => kind === "files_left_out") ? [] : leftOut.map(describeLeftOut);
}

/** Known failures fail either way, so they are no part of a finding. */
function newFailures(
  { counts, failedTests }: TestRun,
  known: string[],
): { fact: string | null; names: string[] } {
  const names = failedTests.filter((name) => !known.includes(name));
  const failed = (counts?.failed ?? 0) - (failedTests.length - names.length);
  return { fact: failed > 0 ? `${plural(failed, "test")} ${failed === 1 ? "fails" : "fail"}` : null, names };
}
