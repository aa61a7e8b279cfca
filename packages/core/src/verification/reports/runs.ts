import { stripColours } from "../../text/clean.ts";
import { readBun } from "./bun.ts";
import { readCargo } from "./cargo.ts";
import { readGo } from "./go.ts";
import { readJest } from "./jest.ts";
import { readGradle, readMaven } from "./jvm.ts";
import { readMocha } from "./mocha.ts";
import { readNextest } from "./nextest.ts";
import { readNodeSpec } from "./node-spec.ts";
import { readPhp } from "./php.ts";
import { readPytest } from "./pytest.ts";
import type { Reader, Run, Runner } from "./report.ts";
import { readMinitest, readRspec } from "./ruby.ts";
import { separateNested, separatePackages } from "./separate.ts";
import { countRan, hasFailed } from "./tally.ts";
import { readTap } from "./tap.ts";
import { readUnittest } from "./unittest.ts";
import { readVitest } from "./vitest.ts";

/** `launches` are the commands that run tests, in their order. In parallel, their output is interleaved. */
export type CommandShape = { launches: Launch[]; isParallel: boolean };

export type Launch = {
  /** Null for a program that may start any runners, any number of times. */
  runner: Runner | null;
  /** Which tests each retry runs again. */
  retries: ("all" | "failed")[] | "until it passes";
  isRepeated: boolean;
  /** The command would exit 0 though this failed. */
  isHidden: boolean;
};

export type RunnerRun = Run & { runner: Runner };

// No two readers may take the same summary for their own, or its tests count twice.
const READERS: [Runner, Reader][] = [
  ["tap", readTap],
  ["tap", readNodeSpec],
  ["vitest", readVitest],
  ["jest", readJest],
  ["mocha", readMocha],
  ["bun", readBun],
  ["pytest", readPytest],
  ["unittest", readUnittest],
  ["go", readGo],
  ["cargo", readCargo],
  ["nextest", readNextest],
  ["rspec", readRspec],
  ["minitest", readMinitest],
  ["php", readPhp],
  ["maven", readMaven],
  ["gradle", readGradle],
];

/** One command prints a summary for each package, module or binary. */
export const MANY_SUMMARIES: ReadonlySet<Runner> = new Set<Runner>(["go", "cargo", "maven"]);

/** The runs that count: none that a test started, and of a retried one the last try. */
export function readRuns(
  output: string,
  { launches, isParallel }: CommandShape,
): { runs: RunnerRun[]; isPartial: boolean } {
  const printed = separatePackages(stripColours(output).replaceAll("\r", "").split("\n"));
  const lines = isParallel ? printed : separateNested(printed);
  const read = READERS.map(([runner, reader]) => reader(lines)?.map((run) => ({ ...run, runner })));
  const all = read.flatMap((runs) => runs ?? []).sort((a, b) => a.line - b.line);
  const isPartial = read.includes(undefined);
  const isKnown = launches.length > 0 && launches.every(({ runner }) => runner !== null);
  const isExpected = (run: RunnerRun): boolean => launches.some(({ runner }) => runner === run.runner);
  const expected = all.filter(isExpected);
  // With a reporter that imitates another runner, nothing is as expected.
  if (!isKnown || expected.length === 0)
    return { runs: launches.length === 1 ? settle(all, launches) : all, isPartial };

  // A nested run ends before the run that started it, so what follows the last expected summary is real.
  const isSilent = launches.some(({ runner }) => !expected.some((run) => run.runner === runner));
  const others = all.filter(
    (run) => !isExpected(run) && (isSilent || run.line > (expected.at(-1)?.line ?? 0)),
  );
  const own = [...new Set(expected.map(({ runner }) => runner))].flatMap((runner) =>
    settle(
      expected.filter((run) => run.runner === runner),
      launches.filter((launch) => launch.runner === runner),
    ),
  );
  return { runs: [...own, ...others].sort((a, b) => a.line - b.line), isPartial };
}

/** Matches one runner's summaries to the commands that start it. */
function settle(runs: RunnerRun[], launches: Launch[]): RunnerRun[] {
  const [first] = launches;
  if (!first || launches.some(({ isRepeated }) => isRepeated)) return runs;
  const isRetried = launches.some(({ retries }) => retries.length > 0);
  if (runs.some(({ runner }) => MANY_SUMMARIES.has(runner)))
    return isRetried && launches.length === 1 ? lastOfEach(runs) : runs;
  if (isRetried) return applyRetries(runs, launches);
  if (first.runner === null || runs.length <= launches.length) return runs;
  if (launches.length === 1) return runs.slice(-1);
  // Had one of these commands failed, the next would not have started.
  return launches.some(({ isHidden }) => isHidden)
    ? runs
    : runs.filter((run) => run === runs.at(-1) || !hasFailed(run));
}

function applyRetries(runs: RunnerRun[], launches: Launch[]): RunnerRun[] {
  const waiting = runs.toReversed();
  const settled = launches.flatMap(({ retries }) => {
    let run = waiting.pop();
    for (const scope of retries === "until it passes" ? runs.map(() => "all") : retries) {
      const retry = waiting.at(-1);
      if (!run || !retry || !hasFailed(run)) break;
      const merged = scope === "all" ? replaceWhole(run, retry) : replaceFailed(run, retry);
      if (!merged) break;
      run = merged;
      waiting.pop();
    }
    return run ?? [];
  });
  return [...settled, ...waiting.reverse()];
}

/** Null if the retry ran too few tests to have covered the first try. */
function replaceWhole(run: RunnerRun, retry: RunnerRun): RunnerRun | null {
  return retry.runner === run.runner && (countRan(retry) >= countRan(run) || hasFailed(retry)) ? retry : null;
}

function replaceFailed(run: RunnerRun, retry: RunnerRun): RunnerRun | null {
  if (countRan(retry) < Math.max(run.counts.failed, hasFailed(retry) ? 0 : 1)) return null;
  // jest runs whole files again, so some of the retry's passes were counted already.
  const total = Math.max(countRan(run), countRan(retry));
  const counts = { ...run.counts, passed: total - retry.counts.failed, failed: retry.counts.failed };
  return { ...retry, counts, ran: total === countRan(run) ? run.ran : null };
}

function lastOfEach(runs: RunnerRun[]): RunnerRun[] {
  return [
    ...new Map(runs.map((run) => [run.ran?.length ? run.ran.toSorted().join("\n") : run, run])).values(),
  ];
}
