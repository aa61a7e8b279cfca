import { readJUnit } from "./junit.ts";
import type { Run, TestReport } from "./report.ts";
import { sumReports, withoutTests } from "./tally.ts";

// The line for one class goes on with its time. This is a module's total.
const TOTAL =
  /^(?:\[[A-Z]+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(?:, Flakes: \d+)?$/;
const FAILURE = /^\[ERROR\] +([\w$]+[.>][\w$.>]+(?:\[\d+\])?)/;

/** Gradle's words for a task that failed, unless it failed by its tests. */
const BROKEN_TASK = /^Execution failed for task '(\S+)'.*\n(?!> There were failing tests)/gm;

/** The JUnit files that Maven and Gradle write, one for each class. Null unless all can be read. */
export function readJvmFiles(files: string[], output: string): TestReport | null {
  const reports = files.map(readJUnit);
  const report = reports.every((each) => each !== null) ? sumReports(reports) : null;
  return (
    report && {
      ...report,
      broken: [...report.broken, ...[...output.matchAll(BROKEN_TASK)].map(([, task = ""]) => task)],
      // A test's arguments are printed into its name, and may differ from run to run.
      ran: report.ran?.map((name) => name.replace(/(\[\d+)[\]:].*$/s, "$1]")) ?? null,
    }
  );
}

/** Surefire and Failsafe. Under -q they print nothing of a pass. */
export function readMaven(lines: string[]): Run[] {
  const runs: Run[] = [];
  let names: string[] = [];
  for (const [index, line] of lines.entries()) {
    if (/^(?:\[INFO\] )?Results ?:$/.test(line)) names = [];
    if (/^\[INFO\] (?:No tests to run|Tests are skipped)\.$/.test(line)) runs.push(withoutTests(index));
    const name = FAILURE.exec(line)?.[1];
    if (name) names.push(name);
    const [total, failures = 0, errors = 0, skipped = 0] = TOTAL.exec(line)?.slice(1).map(Number) ?? [];
    if (total === undefined) continue;
    const failed = failures + errors;
    const counts = { passed: Math.max(0, total - failed - skipped), failed, skipped };
    runs.push({ counts, failed: failed > 0 ? names : [], broken: [], ran: null, line: index });
    names = [];
  }
  return runs;
}

/** Gradle counts nothing when tests pass. It says only that there were none. */
export function readGradle(lines: string[]): Run[] | null {
  const tasks = lines.flatMap((line, index) => (/^> Task \S*:test(?: |$)/.test(line) ? [index] : []));
  return tasks.every((index) => / (?:NO-SOURCE|SKIPPED)$/.test(lines[index] ?? ""))
    ? tasks.map((index) => withoutTests(index))
    : null;
}
