import type { Task } from "@shonin/core/api/task";
import { describeWaiting } from "@shonin/core/task/narrate";
import { isHeldUpBy } from "@shonin/core/task/pending";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { WithCode } from "../../../ui/with-code.tsx";

/** Why nothing seems to happen. A done task can wait too, for its merge or its recheck. */
export function Waiting({ task }: { task: Task }): ReactNode {
  const waiting =
    task.waiting ?? (isHeldUpBy(task, "baseline") ? { for: "baseline" as const, until: null } : null);
  if (!waiting) return null;
  if (waiting.for === "task" && task.after) {
    return (
      <p className="callout">
        Waiting for <Link href={`/tasks/${task.after}`}>task {task.after}</Link>, which this one builds on.
      </p>
    );
  }
  return (
    <p className="callout">
      <WithCode sentence={`${describeWaiting(waiting)}.`} />{" "}
      {waiting.for === "baseline" && (
        <Link href={`/tasks/${task.id}?tab=tests`} replace>
          Watch them run
        </Link>
      )}
    </p>
  );
}
