import type { Task, Verification } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { hasNoNewFailure } from "./known-failures.ts";

/**
 * Reads a log's verdict on `commit`. It names a run only if the same log holds that run;
 * a missing verdict, or one of a kind that this version does not know, is `unknown`.
 */
export function readVerification(claim: unknown, commit: string, runs: TestRun[]): Verification {
  const kind = typeof claim === "object" && claim !== null && "kind" in claim ? claim.kind : null;
  if (kind === "self") return { kind };
  const run = runs.at(-1);
  const seen = run?.commit === commit ? verificationBy(run) : null;
  return seen !== null && seen.kind === kind ? seen : { kind: "unknown" };
}

/** The verdict that a run can bear, if any. */
export function verificationBy(run: TestRun): Verification | null {
  const { command, commit, outcome, exitCode, knownFailures = [] } = run;
  if (outcome === "passed") return exitCode === 0 ? { kind: "server", command, exitCode, commit } : null;
  return hasNoNewFailure(run) ? { kind: "no_new_failures", command, commit, knownFailures } : null;
}

/** The run that a task's verdict rests on. */
export function verdictRun({
  verification,
  testRuns,
}: Pick<Task, "verification" | "testRuns">): TestRun | undefined {
  if (verification === null || !("commit" in verification)) return undefined;
  return testRuns.findLast(
    (run) =>
      run.commit === verification.commit &&
      run.command === verification.command &&
      verificationBy(run)?.kind === verification.kind,
  );
}

/** A self-checked or unknown task shows only the runs that failed: a pass would read as its verdict. */
export function showsTestRuns({ verification, settings }: Pick<Task, "verification" | "settings">): boolean {
  return verification ? "command" in verification : settings.test !== false;
}

export function shownRuns<Run extends TestRun>(
  task: Pick<Task, "verification" | "settings">,
  runs: Run[],
): Run[] {
  return showsTestRuns(task) ? runs : runs.filter(({ outcome }) => outcome !== "passed");
}

export function maySayPassed({ verification }: Pick<Task, "verification">): boolean {
  return verification === null || verification.kind === "server";
}
