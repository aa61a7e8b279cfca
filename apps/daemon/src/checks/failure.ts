import type { Baseline } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { compareWithBase } from "@shonin/core/run/diagnose";
import { describeRun } from "@shonin/core/verification/excerpt";
import { areAllKnown } from "@shonin/core/verification/known-failures";
import type { Sandbox } from "../workspace/sandbox.ts";
import { cannotStart, isOverLimit, type Tested, testCommit } from "./tests.ts";

export const reportBytes: number = 16 * 1024;

/** `isNotTheChange`: what could not start cannot start on the base either. */
export type TestFailure = { run: TestRun; report: string; isNotTheChange: boolean };

/** Says how a test run failed. Where the change may not be the cause, it tries the base. */
export async function explainTestFailure(
  sandbox: Sandbox,
  tested: Tested,
  baseline: Baseline | null,
): Promise<TestFailure> {
  const { run, last } = tested;
  const known = baseline?.run;
  // The baseline may be older than whatever keeps a command from starting now.
  const needsBase = cannotStart(last) || (isOverLimit(last) && (!known || last.phase !== "test"));
  const fresh = needsBase ? (await tryBase(sandbox, tested)).last : null;
  const onBase = fresh ?? known;
  const summary = [run.summary, onBase && compareWithBase(last, onBase)].filter(Boolean).join(" ");
  const repeats = tested.report?.repeats ?? [];
  const failedTests = run.failedTests.filter(
    (name) => !areAllKnown([name, ...repeats.filter((each) => each === name)], { ...sandbox, baseline }),
  );
  return {
    run: { ...run, summary },
    report: describeRun({ ...last, summary, failedTests }, reportBytes),
    isNotTheChange: fresh !== null && cannotStart(last) && cannotStart(fresh),
  };
}

async function tryBase(sandbox: Sandbox, { last }: Tested): Promise<Tested> {
  await sandbox.emit({ type: "notice", text: "Trying the base commit, to see if the change is the cause." });
  // A setup that worked when the base's environment was made may not work now.
  return testCommit(sandbox, sandbox.base.commit, { isFresh: last.phase === "setup" });
}
