import type { JobResult } from "@shonin/core/task/commands";
import { concludeRecheck } from "@shonin/core/verification/conclusions";
import { verdictRun } from "@shonin/core/verification/read";
import { cannotStart, excuseKnownFailures, testCommit } from "../checks/tests.ts";
import type { JobContext } from "./job.ts";

/** Runs setup and the tests again from nothing, to see whether the verdict holds. */
export async function recheck(context: JobContext): Promise<JobResult> {
  const verified = verdictRun(context.task);
  if (!verified) throw new Error("The task has no test run.");
  const tested = await testCommit(context, verified.commit, { isFresh: true });
  const { run, last } = excuseKnownFailures(context.task, tested);
  const conclusion = cannotStart(last)
    ? ({ status: "unable", message: `Could not run the recheck. ${last.summary}` } as const)
    : concludeRecheck(verified, run);
  return {
    type: "record",
    changes: [{ type: "recheck_finished", ...conclusion, run: { ...run, purpose: "recheck" } }],
  };
}
