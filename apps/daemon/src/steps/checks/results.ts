import type { Check } from "@shonin/core/task/checks";
import type { CheckResult } from "@shonin/core/task/commands";
import { concludeProof, concludeRecheck } from "@shonin/core/verification/conclusions";
import { withBaseSource } from "../../git/audit-trees.ts";
import { statusOf } from "../test-run.ts";
import { type CheckContext, testApart } from "./apart.ts";
import { shareBaseline } from "./baseline.ts";
import { merge, refused } from "./merge.ts";

type Result = CheckResult["result"];

/** For each check: how to run it, and what to record if shonin itself could not. */
export const checkRunners: Record<
  Check,
  { run(context: CheckContext): Promise<Result>; failed(cause: string): Result }
> = {
  baseline: {
    run: async (context) => ({ type: "baseline_finished", baseline: await shareBaseline(context) }),
    failed: (report) => ({ type: "baseline_finished", baseline: { status: "unable", run: null, report } }),
  },
  proof: {
    run: prove,
    failed: () => ({ type: "proof_finished", proof: { status: "unknown", failed: null }, run: null }),
  },
  merge: { run: merge, failed: refused },
  recheck: {
    run: recheck,
    failed: (cause) => ({
      type: "recheck_finished",
      status: "unable",
      message: `The recheck could not be run. ${cause}`,
      run: null,
    }),
  },
};

async function prove(context: CheckContext): Promise<Result> {
  const { task, services, signal } = context;
  const base = task.base.commit;
  const mirror = await services.repositories.mirrorWith(task, task.commit);
  const commit = await withBaseSource(mirror.path, {
    base,
    commit: task.commit ?? base,
    settings: task.settings,
  });
  while (true) {
    const wanted = new AbortController();
    const attempt = { ...context, signal: AbortSignal.any([signal, wanted.signal]) };
    try {
      const tested = await testApart(attempt, commit ?? base, () => wanted.abort());
      const proof = concludeProof(statusOf(tested), tested.run);
      return { type: "proof_finished", proof, run: { ...tested.run, purpose: "proof" } };
    } catch (error) {
      if (signal.aborted || !wanted.signal.aborted) throw error;
    }
  }
}

async function recheck(context: CheckContext): Promise<Result> {
  const verified = context.task.testRuns.at(-1);
  if (!verified) throw new Error("The task has no test run.");
  const { run } = await testApart(context, verified.commit);
  return { type: "recheck_finished", ...concludeRecheck(verified, run), run: { ...run, purpose: "recheck" } };
}
