import type { Task } from "@shonin/core/api/task";
import { labelPark } from "@shonin/core/task/advice";
import { hasLostPredecessor } from "@shonin/core/task/chain";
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
  paused: "paused",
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
      {task.waiting && task.state === "done" && (
        <span className="badge" data-tone="plain">
          waiting
        </span>
      )}
    </>
  );
}

function lookOf(task: Task): Look {
  if (task.kind === "question" && task.state === "done") return { tone: "plain", text: "answered" };
  if (task.state === "done") {
    const { tone, mark, label } = describeVerdict(task);
    return { tone, text: `${mark} ${label}` };
  }
  if (task.parked && hasLostPredecessor(task.parked))
    return { tone: "attention", text: labelPark(task.parked) };
  if (task.parked) return { tone: "attention", text: parkLabels[task.parked.reason] };
  if (task.state === "awaiting_approval") return { tone: "attention", text: "plan ready" };
  if (task.state === "cancelled") return { tone: "plain", text: task.state };
  if (task.waiting) return { tone: "plain", text: "waiting" };
  if (task.isPausing) return { tone: "working", text: "pausing" };
  if (task.kind === "question" && task.state === "planning") return { tone: "working", text: "answering" };
  return { tone: task.state === "queued" ? "plain" : "working", text: task.state };
}
