import type { JobResult } from "@shonin/core/task/commands";
import { verdictRun } from "@shonin/core/verification/read";
import { proveChange } from "../checks/proof.ts";
import type { JobContext } from "./job.ts";

export async function prove(context: JobContext): Promise<JobResult> {
  const verified = verdictRun(context.task);
  if (!verified) throw new Error("The task has no test run.");
  return { type: "record", changes: [{ type: "proof_finished", ...(await proveChange(context, verified)) }] };
}
