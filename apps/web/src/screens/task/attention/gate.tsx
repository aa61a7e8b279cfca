import type { Plan, Task } from "@shonin/core/api/task";
import type { ReactNode } from "react";
import { useCaller } from "../../../api/caller.ts";
import { useSaved } from "../../../shell/drafts.ts";
import { PlanView } from "../parts/plan-view.tsx";
import { useRefusal } from "../use-refusal.ts";
import { Denials } from "./denials.tsx";
import { GateForm, Terms } from "./gate-form.tsx";
import { IfAllowed } from "./if-allowed.tsx";
import { type PlanDraft, PlanEditor } from "./plan-editor.tsx";

type Props = { task: Task; plan: Plan; isReplacement: boolean };

export function Gate({ task, plan, isReplacement }: Props): ReactNode {
  const [draft, setDraft] = useSaved<PlanDraft | null>(`${task.id}/plan`, null);
  const isOwnEdit = plan.by === useCaller()?.name;
  const mayApprove = useRefusal(task, "approve") === null;
  const heading = <h2>{mayApprove ? "The plan needs your approval" : "The plan waits for an approver"}</h2>;
  return (
    <section className="card task-attention" data-tone="attention" aria-label="Plan to approve">
      <div className="stack padded">
        {isReplacement && mayApprove && !isOwnEdit && (
          <p className="callout" role="status">
            The plan was replaced while this page was open. This is revision {plan.revision}; read it before
            you approve.
          </p>
        )}
        {draft?.revision === plan.revision ? heading : <PlanView plan={plan} heading={heading} />}
        {draft && <PlanEditor task={task} plan={plan} draft={draft} onChange={setDraft} />}
      </div>
      {!draft && (
        <div className="stack padded answer">
          <Terms task={task} />
          <IfAllowed task={task} decision="revise">
            <GateForm
              task={task}
              plan={plan}
              onEdit={() => setDraft({ text: plan.text, revision: plan.revision })}
            />
          </IfAllowed>
          <Denials task={task} />
        </div>
      )}
    </section>
  );
}
