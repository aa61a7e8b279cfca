import { createHash } from "node:crypto";
import type { Task } from "@shonin/core/api/task";

/** Of the task's next revision. That is hashed too, so that an old approval cannot open the gate for a redraft. */
export function hashNextPlan({ id, plan }: Task, text: string): string {
  return createHash("sha256")
    .update(`${id}\n${(plan?.revision ?? 0) + 1}\n${text}`)
    .digest("hex");
}
