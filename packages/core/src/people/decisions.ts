import type { Task } from "../api/task.ts";
import type { ProjectSettings } from "../project/settings.ts";
import type { Decision } from "../task/commands.ts";
import { whyNotSeconded } from "../task/second-person.ts";
import { type Person, whyNotRole } from "./roles.ts";

const verbs: Record<Decision["type"], string> = {
  approve: "Approving",
  accept: "Accepting",
  edit_plan: "Editing the plan of",
  revise: "Sending back",
  say: "Sending a message to",
  pause: "Pausing",
  rewind: "Rewinding",
  reply: "Replying to",
  recheck: "Rechecking",
  merge: "Merging",
  take_in: "Taking commits into",
  sign: "Signing",
  open_pull_request: "Recording a pull request of",
  take_over: "Taking over",
  cancel: "Cancelling",
};

/** Null if they may. `project` is the record as it is now, not as it was when the task was submitted. */
export function whyNotDecide(
  person: Person,
  type: Decision["type"],
  task: Pick<Task, "createdBy" | "isUnseconded">,
  project: Pick<ProjectSettings, "separateApprover">,
): string | null {
  const { createdBy } = task;
  if (type === "merge") {
    const lack = whyNotRole(person, "approver", "Merging a task");
    return lack ?? (project.separateApprover ? whyNotSeconded(task, person.name) : null);
  }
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
