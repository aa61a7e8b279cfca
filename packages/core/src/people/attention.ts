import type { Task } from "../api/task.ts";
import type { ProjectSettings } from "../project/settings.ts";
import { needsAttention } from "../task/advice.ts";
import { whyNotDecide } from "./decisions.ts";
import { hasRole, type Person } from "./roles.ts";

/** Whether the task waits for a decision that this person may make. */
export function waitsFor(
  person: Person,
  task: Task,
  project: Pick<ProjectSettings, "separateApprover">,
): boolean {
  if (!needsAttention(task)) return false;
  if (task.parked?.reason === "budget") return hasRole(person, "approver");
  const decision = task.state === "awaiting_approval" ? "approve" : task.state === "done" ? "merge" : "reply";
  return whyNotDecide(person, decision, task, project) === null;
}
