import type { Counts } from "../../api/test-run.ts";
import { mostFailures, withoutEach } from "../known-failures.ts";
import type { Run, TestReport } from "./report.ts";

export type Result = { name: string; outcome: keyof Counts };

export function sumReports(reports: TestReport[]): TestReport | null {
  if (reports.length === 0) return null;
  const sum = (key: keyof Counts): number => reports.reduce((total, { counts }) => total + counts[key], 0);
  const counts = { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") };
  if (!Object.values(counts).every((count) => Number.isSafeInteger(count) && count >= 0)) return null;
  const everyBroken = reports.flatMap(({ broken }) => broken);
  const broken = [...new Set(everyBroken)];
  const repeats = [...reports.flatMap(({ repeats = [] }) => repeats), ...withoutEach(everyBroken, broken)];
  return {
    counts,
    failed: reports.flatMap(({ failed }) => failed),
    broken,
    ran: reports.every(({ ran }) => ran) ? reports.flatMap(({ ran }) => ran ?? []) : null,
    ...(repeats.length > 0 && { repeats }),
    ...(reports.some(({ hasGap }) => hasGap) && { hasGap: true }),
  };
}

/** Errors outside any test have no names, so only their number tells a new one. */
export function unhandledErrors(count: number): string[] {
  return Array.from({ length: Math.min(count, mostFailures + 1) }, () => "unhandled errors");
}

export function hasFailed({ counts, broken }: TestReport): boolean {
  return counts.failed > 0 || broken.length > 0;
}

export function countRan({ counts }: TestReport): number {
  return counts.passed + counts.failed;
}

export function withoutTests(line: number, broken: string[] = []): Run {
  return { counts: { passed: 0, failed: 0, skipped: 0 }, failed: [], broken, ran: [], line };
}

/** Forgets the names of a run that did not name every test. */
export function checkNames(run: Run): Run {
  return run.ran?.length === countRan(run) ? run : { ...run, ran: null };
}

/** A summary may count a failed file whose name was cut off, as by `tail`. */
export function brokenFiles(named: Set<string>, filesSummary: string, counts: Counts): string[] {
  const isUnexplained = named.size === 0 && counts.failed === 0 && countsInSummary(filesSummary).failed > 0;
  return isUnexplained ? ["a test file"] : [...named];
}

export function countResults(results: Result[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of results) counts[outcome] += 1;
  return counts;
}

/** The names of the tests that ran, if they agree with the runner's own counts. */
export function namesThatRan(results: Result[], counts: Counts): string[] | null {
  const named = countResults(results);
  if (named.passed !== counts.passed || named.failed !== counts.failed) return null;
  return results.filter(({ outcome }) => outcome !== "skipped").map(({ name }) => name);
}

export function namesThatFailed(results: Result[]): string[] {
  return results.filter(({ outcome }) => outcome === "failed").map(({ name }) => name);
}

/** Reads a summary such as "1 failed, 4 passed, 1 todo". */
export function countsInSummary(summary: string): Counts {
  const count = (word: string): number => Number(new RegExp(`\\b(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return {
    passed: count("passed") + count("expected fail"),
    failed: count("failed"),
    skipped: count("skipped") + count("todo"),
  };
}
