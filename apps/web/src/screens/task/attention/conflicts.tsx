import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { describeConflict } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { AgentWords } from "./agent-words.tsx";

/** For a task that is not done. A done task has its conflicts among the notes of its verdict. */
export function Conflicts({ task: { state, conflicts } }: { task: Task }): ReactNode {
  if (state === "done" || conflicts.length === 0) return null;
  return (
    <section className="card task-attention stack padded" aria-label="Resolved conflicts">
      <h2>Conflicts were resolved</h2>
      {conflicts.map((conflict) => (
        <p key={conflict.commit} className="amber">
          {inert(describeConflict(conflict))}
        </p>
      ))}
      <AgentWords summary={null} conflicts={conflicts} />
    </section>
  );
}
