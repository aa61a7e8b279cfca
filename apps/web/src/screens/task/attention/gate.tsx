import type { Plan, Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { describeBaseline } from "@shonin/core/verification/verdict";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { TestNames } from "../parts/names.tsx";
import { PlanView } from "../parts/plan-view.tsx";
import { useDecision } from "../use-decision.ts";
import { IfAllowed } from "./if-allowed.tsx";
import { OtherTests } from "./other-tests.tsx";
import { ProseField } from "./prose-field.tsx";
import { useDraft } from "./use-draft.ts";

type Props = { task: Task; plan: Plan; isReplacement: boolean };

export function Gate({ task, plan, isReplacement }: Props): ReactNode {
  const { decide, error } = useDecision(task.id);
  const [note, setNote] = useDraft(`${task.id}/note`);
  const [isWriting, setWriting] = useState(note !== "");
  const [isChangingTests, setChangingTests] = useState(false);

  function sendBack(event: SyntheticEvent): void {
    event.preventDefault();
    decide(async () => {
      if (note.trim() === "") throw new Error("The note is blank. Say what should change.");
      const revised = await client.revise(task.id, note);
      setNote("");
      return revised;
    });
  }

  return (
    <section className="card task-attention" data-tone="attention" aria-label="Plan to approve">
      <div className="stack padded">
        {isReplacement && (
          <p className="callout" role="status">
            The plan was replaced while this page was open. This is revision {plan.revision}; read it before
            you approve.
          </p>
        )}
        <PlanView plan={plan} heading={<h2>The plan needs your approval</h2>} />
      </div>
      <div className="stack padded answer">
        <Terms task={task} />
        <div className="inline">
          <IfAllowed task={task} decision="approve">
            {!isChangingTests && (
              <button
                type="button"
                className="button primary"
                onClick={() => decide(() => client.approve(task.id, { planHash: plan.hash }))}
              >
                Approve plan
              </button>
            )}
            {isBaseAmiss(task) && (
              <button
                type="button"
                className="button"
                aria-expanded={isChangingTests}
                onClick={() => setChangingTests(!isChangingTests)}
              >
                {isChangingTests ? "Keep the test command" : "Use another test command"}
              </button>
            )}
          </IfAllowed>
          <button
            type="button"
            className="button"
            aria-expanded={isWriting}
            onClick={() => setWriting(!isWriting)}
          >
            Send back
          </button>
        </div>
        {isChangingTests && <OtherTests task={task} plan={plan} />}
        {isWriting && (
          <form className="stack" onSubmit={sendBack}>
            <ProseField label="What should change?" value={note} onChange={setNote} takesFocus />
            <div className="inline">
              <button type="submit" className="button">
                Send note
              </button>
            </div>
          </form>
        )}
        <Problem error={error} />
      </div>
    </section>
  );
}

function Terms({ task }: { task: Task }): ReactNode {
  const { settings, baseline } = task;
  if (settings.test === false)
    return (
      <p className="amber">
        There is no test command, so this task will be self-checked: only the agent will look over its work.
      </p>
    );
  return (
    <div>
      <p>
        The server will check the work with <code>{inert(settings.test)}</code>
      </p>
      {baseline && <p className={isBaseAmiss(task) ? "amber" : "muted"}>{describeBaseline(baseline)}</p>}
      <TestNames label="Tests that fail on the base commit" names={baseline?.run?.failedTests} />
    </div>
  );
}

function isBaseAmiss({ baseline }: Task): boolean {
  return baseline?.status === "failing" || baseline?.status === "unable";
}
