import type { Plan, Task } from "@shonin/core/api/task";
import type { ReactNode, SyntheticEvent } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { ProseField } from "./prose-field.tsx";

/** `revision` is the one that the person began from. */
export type PlanDraft = Pick<Plan, "text" | "revision">;

type Props = { task: Task; plan: Plan; draft: PlanDraft; onChange(draft: PlanDraft | null): void };

export function PlanEditor({ task, plan, draft, onChange }: Props): ReactNode {
  const { decide, error } = useDecision(task.id);

  function save(event: SyntheticEvent): void {
    event.preventDefault();
    decide(async () => {
      if (draft.text.trim() === "") throw new Error("The plan is blank. Write one, or discard the edit.");
      const edited = await client.editPlan(task.id, plan.hash, draft.text);
      onChange(null);
      return edited;
    });
  }

  return (
    <form className="stack plan-editor" onSubmit={save}>
      {draft.revision !== plan.revision && (
        <p className="callout" role="status">
          You began from revision {draft.revision}. Saving replaces revision {plan.revision}, which is above.
        </p>
      )}
      <ProseField
        label="The plan, in Markdown"
        value={draft.text}
        onChange={(text) => onChange({ ...draft, text })}
        rows={14}
        takesFocus
      />
      <div className="inline">
        <button type="submit" className="button primary">
          Save plan
        </button>
        <button type="button" className="button" onClick={() => onChange(null)}>
          Discard edit
        </button>
        <span className="muted">The agent takes no turn, and the plan still needs approval.</span>
      </div>
      <Problem error={error} />
    </form>
  );
}
