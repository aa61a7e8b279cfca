import type { TestReport } from "./report.ts";

/** Sums one runner's runs. One unreadable run makes the whole unknown, since a part would undercount. */
export function joinRuns(runs: (TestReport | null)[]): TestReport | null {
  const read = runs.filter((run) => run !== null);
  if (read.length === 0 || read.length < runs.length) return null;
  const sum = (key: keyof TestReport["counts"]): number => read.reduce((n, run) => n + run.counts[key], 0);
  const isNamed = read.every(({ ran, counts }) => ran?.length === counts.passed + counts.failed);
  return {
    counts: { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") },
    failed: read.flatMap((run) => run.failed),
    broken: [...new Set(read.flatMap((run) => run.broken))],
    ran: isNamed ? read.flatMap((run) => run.ran ?? []) : null,
  };
}
