import type { Task } from "@shonin/core/api/task";
import { describeMerge } from "@shonin/core/task/landing";
import { describeVerdict } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";

type Look = { tone: string; text: string };

const parkLabels: Record<NonNullable<Task["parked"]>["reason"], string> = {
  question: "question",
  blocked: "blocked",
  stalled: "stalled",
  budget: "out of budget",
  no_change: "no change",
  setup: "needs setup",
  agent_error: "agent error",
  evidence: "findings",
  delivery: "not delivered",
  interrupted: "interrupted",
};

export function TaskBadge({ task }: { task: Task }): ReactNode {
  const { tone, text } = lookOf(task);
  const merge = describeMerge(task);
  return (
    <>
      <span className="badge" data-tone={tone}>
        {text}
      </span>
      {merge && (
        <span className="badge" data-tone={task.merge?.status === "refused" ? "attention" : "plain"}>
          {merge.label}
        </span>
      )}
    </>
  );
}

function lookOf(task: Task): Look {
  if (task.state === "done") {
    const { tone, mark, label } = describeVerdict(task);
    return { tone, text: `${mark} ${label}` };
  }
  if (task.parked) return { tone: "attention", text: parkLabels[task.parked.reason] };
  if (task.state === "awaiting_approval") return { tone: "attention", text: "plan ready" };
  if (task.state === "cancelled" || task.state === "queued") return { tone: "plain", text: task.state };
  return task.waiting ? { tone: "plain", text: "waiting" } : { tone: "working", text: task.state };
}
