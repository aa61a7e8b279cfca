import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";
import { PlanView } from "../parts/plan-view.tsx";

export function PlanTab({ task: { plan, approval, state } }: { task: Task }): ReactNode {
  if (!plan) return <p className="card nothing">The agent has not proposed a plan.</p>;
  if (state === "awaiting_approval")
    return <p className="card nothing">The plan is above, waiting for a decision.</p>;
  const heading = <h3>{approval ? `Approved by ${approval.by}` : "Not approved"}</h3>;
  return (
    <div className="card stack padded">
      <PlanView key={plan.hash} plan={plan} heading={heading} />
      {approval?.note && (
        <div className="task-note">
          <h3>With this note from {approval.by}</h3>
          <p className="verbatim">{inert(approval.note)}</p>
        </div>
      )}
    </div>
  );
}
