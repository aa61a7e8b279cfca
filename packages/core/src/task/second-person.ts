import type { Change } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import type { TaskRecord } from "./record.ts";

/** Under `separateApprover`, what stops `by` from landing the work. Null if nothing does. */
export function whyNotSeconded(
  { createdBy, isUnseconded }: Pick<Task, "createdBy" | "isUnseconded">,
  by: string,
): string | null {
  if (!isUnseconded || by !== createdBy) return null;
  return `${by} has changed this task since its plan was approved, and its project sets separateApprover. Ask another approver to merge it.`;
}

/** An approval covers the plan. What the submitter adds after it stands alone until someone else takes the result. */
export function isUnsecondedAfter(
  { approval, createdBy, merge, isUnseconded }: TaskRecord,
  event: Change,
): boolean {
  const afterChangeBy = (name: string | undefined): boolean =>
    isUnseconded || (approval !== null && name === createdBy);
  switch (event.type) {
    case "replied":
      return event.text === null ? isUnseconded : afterChangeBy(event.by);
    case "message_sent":
    case "rewound":
    case "settings_changed":
    case "taken_over":
      return afterChangeBy(event.by);
    case "commits_taken_in":
      // Git does not say who pushed them, so they count as the work of whoever has them taken in.
      return afterChangeBy(event.by ?? merge?.by);
    case "findings_accepted":
    case "merge_requested":
      return isUnseconded && event.by === createdBy;
    default:
      return isUnseconded;
  }
}
