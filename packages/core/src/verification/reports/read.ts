import { stripColours } from "../../text/clean.ts";
import { readJUnit } from "./junit.ts";
import { readJvmFiles } from "./jvm.ts";
import { readFailedPackages } from "./packages.ts";
import type { TestReport } from "./report.ts";
import { type CommandShape, MANY_SUMMARIES, type RunnerRun, readRuns } from "./runs.ts";
import { countRan, hasFailed, sumReports, withoutTests } from "./tally.ts";
import { readTraces } from "./traces.ts";

export { readJUnit } from "./junit.ts";

const CUT = /\n\[… \d+ bytes cut …\]\r?\n/;

/**
 * Sums every finished run in a command's output. Null means that the counts are unknown.
 * Without the command's shape, a retry of the whole command and some nested runs count as runs of their own.
 */
export function readTestOutput(
  output: string,
  shape: CommandShape = { launches: [], isParallel: false },
  jvmFiles: string[] = [],
  exitCode: number | null = null,
): TestReport | null {
  const { runs: printed, isPartial } = readRuns(output, shape);
  // Go has no total, so the packages that were cut out would seem to have vanished.
  const isShort = CUT.test(output) && printed.some(({ runner }) => runner === "go");
  if (isShort && !printed.some(hasFailed)) return null;
  const filed = readJvmFiles(jvmFiles, stripColours(output));
  const runs = withFiled(printed, filed, shape);
  // Where the exit code is hidden and the summary is missing, only traces are left to tell of a failure.
  const unread = shape.launches.filter(
    ({ runner, isHidden }) => isHidden && !runs.some((run) => runner === null || run.runner === runner),
  );
  const traces =
    unread.length > 0
      ? readTraces(
          stripColours(output),
          unread.map(({ runner }) => runner),
        )
      : [];
  if (runs.length + traces.length === 0) return null;
  // A package alone fails no run that exits 0: the command may let it fail, as in `pnpm -r lint || true`.
  const packages = exitCode === 0 && !runs.some(hasFailed) ? [] : readFailedPackages(output, shape);
  const broken = packages.flatMap(({ name, runs }) => (runs.some(hasFailed) ? [] : name));
  const report = sumReports([...runs, ...traces, withoutTests(0, broken)]);
  if (report === null) return null;
  // One runner's finding no test says nothing of another, whose output was not read.
  const isEmpty = countRan(report) === 0 && !hasFailed(report);
  if (isEmpty && (isPartial || shape.launches.length > runs.length)) return null;
  if (!CUT.test(output)) return report;
  return { ...report, ran: null, hasGap: report.hasGap || !hasOneTotal(runs, shape, filed !== null) };
}

/** One package writes the file that `report` names, so it cannot account for the failures of several. */
export function readReportFile(xml: string, output: string, shape: CommandShape): TestReport | null {
  const report = readJUnit(xml);
  if (!report || !hasFailed(report)) return report;
  const names = readFailedPackages(output, shape).map(({ name }) => name);
  return names.length > 1 ? { ...report, broken: [...report.broken, ...names] } : report;
}

/** Whether one summary counts every failure of the whole command. node:test's leaves out a suite's hooks. */
function hasOneTotal(runs: RunnerRun[], { launches }: CommandShape, isFiled: boolean): boolean {
  const [run, launch] = [runs[0], launches[0]];
  if (!run || runs.length > 1 || launches.length > 1) return false;
  if (launch?.runner !== run.runner || launch.isRepeated) return false;
  return isFiled || !(MANY_SUMMARIES.has(run.runner) || run.runner === "tap");
}

/** Maven's and Gradle's files stand in for what those printed, unless only that tells of a failure. */
function withFiled(runs: RunnerRun[], filed: TestReport | null, { launches }: CommandShape): RunnerRun[] {
  const isJvm = ({ runner }: { runner: string | null }): boolean => runner === "maven" || runner === "gradle";
  if (!filed || (!hasFailed(filed) && runs.filter(isJvm).some(hasFailed))) return runs;
  const runner = launches.find(isJvm)?.runner ?? "maven";
  return [...runs.filter((run) => !isJvm(run)), { ...filed, runner, line: 0 }];
}
