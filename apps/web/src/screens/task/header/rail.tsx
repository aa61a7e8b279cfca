import type { Task } from "@shonin/core/api/task";
import { needsPerson } from "@shonin/core/task/states";
import { showsTestRuns } from "@shonin/core/verification/read";
import { describeVerdict } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";

export function Rail({ task }: { task: Task }): ReactNode {
  const check = task.verification?.kind === "unknown" ? "Unknown" : "Self-check";
  const phases = ["Planning", "Approval", "Work", showsTestRuns(task) ? "Testing" : check, "Done"];
  const current = placeOf(task);
  return (
    <ol className="rail" aria-label="Phases">
      {phases.map((phase, index) => (
        <li
          key={phase}
          aria-current={index === current ? "step" : undefined}
          data-tone={index === current ? toneOf(task) : index < current ? "past" : "ahead"}
        >
          {phase}
        </li>
      ))}
    </ol>
  );
}

function placeOf({ state, approval, parked }: Task): number {
  if (state === "done") return 4;
  if (state === "verifying" || parked?.reason === "evidence" || parked?.reason === "delivery") return 3;
  if (state === "awaiting_approval") return 1;
  return approval ? 2 : 0;
}

function toneOf(task: Task): string {
  if (task.state === "done") return describeVerdict(task).tone;
  if (task.state === "cancelled") return "past";
  return needsPerson(task.state) ? "attention" : "working";
}
