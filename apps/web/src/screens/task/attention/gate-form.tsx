import type { Plan, Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { inert } from "@shonin/core/text/clean";
import { offerKnownFailures } from "@shonin/core/verification/known-failures";
import { describeBaseline } from "@shonin/core/verification/verdict";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { client } from "../../../api/client.ts";
import { AttachField } from "../../../ui/attachments/attach-field.tsx";
import { useUploads } from "../../../ui/attachments/use-uploads.ts";
import { Problem } from "../../../ui/problem.tsx";
import { TestNames } from "../parts/names.tsx";
import { useDecision } from "../use-decision.ts";
import { IfAllowed } from "./if-allowed.tsx";
import { ProseField } from "./prose-field.tsx";
import { SettingFields, useSettingDraft } from "./setting-fields.tsx";
import { useDraft } from "./use-draft.ts";

type Props = { task: Task; plan: Plan; onEdit(): void };

/** One note serves both decisions, so that neither can drop it. */
export function GateForm({ task, plan, onEdit }: Props): ReactNode {
  const { decide, error } = useDecision(task.id);
  const [note, setNote] = useDraft(`${task.id}/note`);
  const uploads = useUploads(`${task.id}/note`, task.attachments.length);
  const tests = useSettingDraft(task, ["test"], `${task.id}/note`);
  const [isChangingTests, setChangingTests] = useState(tests.isEdited);
  const knownFailures = offerKnownFailures(task);
  const hasNote = note.trim() !== "";

  function approve(settings?: () => SettingsPatch): void {
    decide(async () => {
      if (uploads.ids().length > 0)
        throw new Error("Files go only with a plan that is sent back. Remove them, or send it back.");
      const body = { planHash: plan.hash, note: hasNote ? note : undefined, settings: settings?.() };
      const approved = await client.approve(task.id, body);
      setNote("");
      return approved;
    });
  }

  function sendBack(event: SyntheticEvent): void {
    event.preventDefault();
    decide(async () => {
      if (!hasNote) throw new Error("The note is blank. Say what should change.");
      const revised = await client.revise(task.id, note, { planHash: plan.hash, attachments: uploads.ids() });
      setNote("");
      uploads.clear();
      return revised;
    });
  }

  return (
    <>
      {isChangingTests && (
        <form
          id="other-tests"
          onSubmit={(event) => {
            event.preventDefault();
            approve(tests.changed);
          }}
        >
          <SettingFields draft={tests} />
        </form>
      )}
      <form className="stack" onSubmit={sendBack} {...uploads.handlers}>
        <div>
          <ProseField label="Note to the agent" value={note} onChange={setNote} rows={2} />
          <AttachField uploads={uploads} />
        </div>
        <div className="inline">
          <IfAllowed task={task} decision="approve">
            {isChangingTests ? (
              <button type="submit" form="other-tests" className="button primary">
                Approve with this command
              </button>
            ) : (
              <button type="button" className="button primary" onClick={() => approve()}>
                {hasNote ? "Approve with note" : "Approve plan"}
              </button>
            )}
            {knownFailures && !isChangingTests && (
              <button type="button" className="button" onClick={() => approve(() => ({ knownFailures }))}>
                Approve with known failures
              </button>
            )}
            {isBaseAmiss(task) && (
              <button
                type="button"
                className="button"
                aria-expanded={isChangingTests}
                onClick={() => {
                  tests.clear();
                  setChangingTests(!isChangingTests);
                }}
              >
                {isChangingTests ? "Keep the test command" : "Use another test command"}
              </button>
            )}
          </IfAllowed>
          <button type="submit" className="button">
            Send back
          </button>
          <button type="button" className="button" onClick={onEdit}>
            Edit plan
          </button>
        </div>
        <Problem error={error} />
      </form>
    </>
  );
}

export function Terms({ task }: { task: Task }): ReactNode {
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
      <TestNames label="Tests that fail on the base commit" names={baseline?.run?.failedTests ?? []} />
    </div>
  );
}

function isBaseAmiss({ baseline }: Task): boolean {
  return baseline?.status === "failing" || baseline?.status === "unable";
}
