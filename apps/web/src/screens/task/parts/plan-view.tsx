import type { Plan } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { diffWords } from "diff";
import { type ReactNode, useMemo, useState } from "react";
import { Markdown } from "../../../ui/markdown.tsx";
import { useLog } from "../log/use-log.tsx";
import "./parts.css";

export function PlanView({ plan, heading }: { plan: Plan; heading: ReactNode }): ReactNode {
  const [isComparing, setComparing] = useState(false);
  return (
    <>
      <div className="inline task-heading">
        {heading}
        <span className="muted">
          Revision {plan.revision}
          {plan.by && `, edited by ${plan.by}`}
        </span>
        {plan.revision > 1 && (
          <button
            type="button"
            className="button"
            aria-pressed={isComparing}
            onClick={() => setComparing(!isComparing)}
          >
            Changes since revision {plan.revision - 1}
          </button>
        )}
      </div>
      {isComparing ? <PlanChanges plan={plan} /> : <Markdown text={plan.text} />}
    </>
  );
}

function PlanChanges({ plan }: { plan: Plan }): ReactNode {
  const { plans, error } = useLog();
  const before = plans.find(({ revision }) => revision === plan.revision - 1)?.text;
  const parts = useMemo(
    () => (before === undefined ? null : diffWords(inert(before), inert(plan.text), { timeout: 1000 })),
    [before, plan.text],
  );
  if (parts === null)
    return (
      <p className="muted" aria-busy={!error}>
        {error?.message ?? "Loading the earlier revision…"}
      </p>
    );
  if (!parts) return <p className="muted">The two revisions differ too much to compare word by word.</p>;
  return (
    <div className="task-plan-diff">
      {before === plan.text && <p className="muted">The text has not changed.</p>}
      {parts.map(({ added, removed, value }, index) => {
        const Tag = (added && "ins") || (removed && "del") || "span";
        return <Tag key={index}>{value}</Tag>;
      })}
    </div>
  );
}
