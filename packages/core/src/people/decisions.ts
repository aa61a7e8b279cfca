import type { ProjectSettings } from "../project/settings.ts";
import type { Decision } from "../task/commands.ts";
import { type Person, whyNotRole } from "./roles.ts";

const verbs: Record<Decision["type"], string> = {
  approve: "Approving",
  accept: "Accepting",
  revise: "Sending back",
  reply: "Replying to",
  recheck: "Rechecking",
  merge: "Merging",
  take_over: "Taking over",
  cancel: "Cancelling",
};

/** Null if they may. `project` is the record as it is now, not as it was when the task was submitted. */
export function whyNotDecide(
  person: Person,
  type: Decision["type"],
  { createdBy }: { createdBy: string },
  project: Pick<ProjectSettings, "separateApprover">,
): string | null {
  if (type === "merge") return whyNotRole(person, "approver", "Merging a task");
  const isOwn = createdBy === person.name;
  if (type !== "approve" && type !== "accept") {
    return isOwn
      ? whyNotRole(person, "member", `${verbs[type]} a task`)
      : whyNotRole(person, "approver", `${verbs[type]} a task that ${createdBy} submitted`);
  }
  const lack = whyNotRole(person, "approver", `${verbs[type]} a task`);
  if (lack !== null || !isOwn || !project.separateApprover) return lack;
  return `${person.name} submitted this task, and its project sets separateApprover. Ask another approver to ${type} it.`;
}
