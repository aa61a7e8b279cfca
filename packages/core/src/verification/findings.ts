import type { Finding, Hunk } from "../api/evidence.ts";
import type { Counts, TestRun } from "../api/test-run.ts";
import { plural } from "../text/plural.ts";
import type { TestReport } from "./reports/report.ts";

export type Observed = { run: TestRun; report: TestReport | null };

/** A run of the commit with the base's tests put back, and how much had to be put back. */
export type PutBackRun = Observed & { reach: "additions" | "tests" | "runner"; hunks: Hunk[] };

const namesKept = 50;
const nameLength = 300;

export function firstNames(names: string[]): string[] {
  return names.slice(0, namesKept).map((name) => name.slice(0, nameLength));
}

export function findWeakening({ run, report, reach, hunks }: PutBackRun): Finding | null {
  if (run.outcome === "passed") return null;
  // Without the tests that the change adds, a run can fail for finding none, or for too little coverage.
  const failsNoTest = report ? report.counts.failed + report.broken.length === 0 : reach === "additions";
  if (run.outcome === "failed" && reach !== "runner" && failsNoTest) return null;

  const failed = run.counts?.failed ?? 0;
  const what =
    failed > 0 ? `${plural(failed, "test")} ${failed === 1 ? "fails" : "fail"}` : "the tests do not pass";
  const changed = reach === "runner" ? "tests or how they are run" : "tests";
  const message = `This commit changes ${changed}. With the base's versions put back, ${what}. Is that change what you asked for?`;
  return finding("tests_weakened", message, run.failedTests, hunks);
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
  if (baseTests.run.outcome !== "passed") return null;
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

/** Neither the command nor its output is quoted: a finding that is sent back goes to the agent. */
export function holdoutFailed({ summary }: TestRun): Finding {
  return finding("holdout_failed", `The project's tests pass, and its held-out check does not. ${summary}`);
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

/** Two tests may share a name, so each that ran answers for only one of the base's. */
function missing(baseline: TestReport, report: TestReport | null): string[] {
  if (!baseline.ran || !report?.ran) return [];
  const left = new Map<string, number>();
  for (const name of report.ran) left.set(name, (left.get(name) ?? 0) + 1);
  return baseline.ran.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}
