import type { JobResult } from "@shonin/core/task/commands";
import { testCommit, toBaseline } from "../checks/tests.ts";
import { findResult, saveResult } from "../store/results.ts";
import type { JobContext } from "./job.ts";

/** Runs the tests on the base commit, or takes the result of an earlier run with the same inputs. */
export async function baseline(context: JobContext): Promise<JobResult> {
  const { job, runtime, persist } = context;
  const key = job.inputKey ?? "";
  const known = await persist(() => findResult(runtime.db, key, job.queuedAt));
  // It was let in without a slot, for a result that no longer fits.
  if (!known && job.isShared) return { type: "release" };
  const result = known ?? toBaseline(await testCommit(context, job.commit));
  if (!known) await persist(() => saveResult(runtime.db, key, result, context.settings));
  return { type: "record", changes: [{ type: "baseline_finished", baseline: result.baseline }] };
}
