import type { CheckRun } from "@shonin/core/api/checks";
import type { TestRun } from "@shonin/core/api/test-run";

/** A run that a failed check followed is no pass, and no failure of the tests. Null if no check failed. */
export function describeFailedChecks({ knownFailures }: TestRun, checks: CheckRun[]): string | null {
  const names = checks.flatMap(({ name, status }) => (status === "failed" ? name : []));
  if (names.length === 0) return null;
  const failed = `${new Intl.ListFormat("en").format(names)} ${names.length === 1 ? "check" : "checks"}`;
  return `The tests found no ${knownFailures ? "new " : ""}failure, but the ${failed} failed.`;
}
