import type { Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import type { TestReport } from "./reports/report.ts";

type Judged = Pick<Task, "settings" | "baseline">;

export const mostFailures = 500;

export function hasNoNewFailure({ outcome, knownFailures }: TestRun): boolean {
  return outcome === "passed" || (outcome === "failed" && Boolean(knownFailures?.length));
}

/** Every failure of a run. Null if one has no name, since it could then be any test. */
export function namedFailures(report: TestReport | null): string[] | null {
  if (report === null || report.hasGap || report.failed.length < report.counts.failed) return null;
  const names = [...report.failed, ...report.broken, ...(report.repeats ?? [])];
  return names.length > 0 && names.length <= mostFailures ? names : null;
}

/** A listed test that the baseline does not fail was broken by the change, so the list does not excuse it. */
export function areAllKnown(failures: string[], { settings, baseline }: Judged): boolean {
  const onBase = baseline && (baseline.failures ?? []);
  return (
    failures.length > 0 &&
    failures.every((name) => settings.knownFailures.includes(name)) &&
    (onBase === null || withoutEach(failures, onBase).length === 0)
  );
}

/** The value of `knownFailures` that excuses the base's failures. Null if there is none, or it is set already. */
export function offerKnownFailures({ settings, baseline }: Judged): string[] | null {
  const unlisted = baseline?.failures?.filter((name) => !settings.knownFailures.includes(name)) ?? [];
  return unlisted.length === 0 ? null : [...new Set([...settings.knownFailures, ...unlisted])];
}

/** The same, for a task that is parked where they may be what stands in its way. */
export function offerAtPark(task: Judged & Pick<Task, "parked" | "approval">): string[] | null {
  const reasons = ["stalled", "no_change", "blocked", "question"];
  return task.approval && task.parked && reasons.includes(task.parked.reason)
    ? offerKnownFailures(task)
    : null;
}

/** Two tests may share a name, so each of `others` takes away only one of `names`. */
export function withoutEach(names: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const name of others) left.set(name, (left.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = left.get(name) ?? 0;
    left.set(name, count - 1);
    return count <= 0;
  });
}
