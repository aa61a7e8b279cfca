import type { Task } from "@shonin/core/api/task";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";

export function Cancel({ task: { id } }: { task: Task }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  const { decide, error } = useDecision(id);
  function keep(event: KeyboardEvent): void {
    if (event.key !== "Escape" || !isAsking) return;
    event.preventDefault();
    toggle.current?.focus();
    setAsking(false);
  }
  // One button both asks and backs out, so focus stays put and a double click cancels nothing.
  return (
    <div className="inline cancel">
      <button
        type="button"
        className="button quiet"
        ref={toggle}
        onKeyDown={keep}
        aria-expanded={isAsking}
        onClick={() => setAsking(!isAsking)}
      >
        {isAsking ? "Keep the task" : "Cancel task"}
      </button>
      {isAsking && (
        <div className="card stack">
          <p>This stops the agent and ends the task for good.</p>
          <button
            type="button"
            className="button"
            onKeyDown={keep}
            onClick={() => decide(() => client.cancel(id))}
          >
            Yes, cancel
          </button>
          <Problem error={error} />
        </div>
      )}
    </div>
  );
}
