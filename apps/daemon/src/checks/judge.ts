import type { CheckRun } from "@shonin/core/api/checks";
import type { Audited } from "@shonin/core/task/commands";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { checksIn } from "@shonin/core/verification/named-checks";
import type { Sandbox } from "../workspace/sandbox.ts";
import type { ShellRun } from "../workspace/shell.ts";
import { audit, type Standards } from "./audit.ts";
import { judgeChecks } from "./named.ts";
import { excuseKnownFailures, type Tested, testCommit } from "./tests.ts";

/** `audited` is null if the tests or a check failed. `failedChecks` has the output of each check that did. */
export type Judgement = {
  tested: Tested;
  checks: CheckRun[];
  failedChecks: ShellRun[];
  audited: Audited | null;
};

/** All that a verdict rests on: the tests, then the named checks, then the audit. */
export async function judgeCommit(
  sandbox: Sandbox,
  commit: string,
  standards: Standards,
): Promise<Judgement> {
  const { settings } = sandbox;
  const tested = excuseKnownFailures(
    { settings, baseline: standards.baseline },
    await testCommit(sandbox, commit),
  );
  if (!hasNoNewFailure(tested.run)) return { tested, checks: [], failedChecks: [], audited: null };

  const ran = await judgeChecks(sandbox, commit, checksIn(settings));
  const checks = ran.map(({ last: _output, ...check }) => check);
  const failedChecks = ran.flatMap(({ status, last }) => (status === "failed" ? last : []));
  const audited = failedChecks.length > 0 ? null : await audit(sandbox, { ...tested, checks }, standards);
  return { tested, checks, failedChecks, audited };
}
