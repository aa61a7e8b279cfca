import type { JobResult } from "@shonin/core/task/commands";
import { prepareEnvironments } from "../workspace/check-folder.ts";
import type { JobContext } from "./job.ts";

/** A setup that fails here is tried again by the step that needs it, which then parks the task. */
export async function prepare(context: JobContext): Promise<JobResult> {
  const { setup } = context.settings;
  if (setup !== false) await prepareEnvironments(context, setup, context.job.commit);
  return { type: "record", changes: [{ type: "prepared" }] };
}
