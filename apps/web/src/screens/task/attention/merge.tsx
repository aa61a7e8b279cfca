import type { Task } from "@shonin/core/api/task";
import { deliveryOf, describeMerge } from "@shonin/core/task/landing";
import { type ReactNode, useState } from "react";
import { client } from "../../../api/client.ts";
import { useSaved } from "../../../shell/drafts.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { IfAllowed } from "./if-allowed.tsx";
import { ProseField } from "./prose-field.tsx";

/** How a done task's merge stands, and the way to ask for one. */
export function Merge({ task }: { task: Task }): ReactNode {
  const status = task.merge?.status;
  return (
    <>
      <p role="status" className={status === "refused" ? "callout verbatim" : "merge-status"}>
        {describeMerge(task)?.sentence}
      </p>
      {(status === undefined || status === "refused") && (
        <IfAllowed task={task} decision="merge">
          <MergeButton key={task.merge?.at} task={task} />
        </IfAllowed>
      )}
    </>
  );
}

function MergeButton({ task }: { task: Task }): ReactNode {
  const { decide, error } = useDecision(task.id);
  const [isAsking, setAsking] = useState(false);
  const draft = `${task.id}/merge/${task.commit}/${task.merge?.at}`;
  const [reworded, setReworded] = useSaved(`${draft}/message`, task.merge?.commitMessage ?? null);
  const target = task.merge?.target ?? task.base.ref;
  const [chosen, setChosen] = useSaved<string | null>(`${draft}/target`, null);
  const delivery = deliveryOf(task);
  const kind = delivery?.verification.kind;
  const into = chosen?.trim() || target;
  const label = `Merge into ${into}`;
  const allowed = {
    allowKnownFailures: kind === "no_new_failures",
    allowSelfChecked: kind === "self" || kind === "unknown",
  };
  const merge = (): void =>
    decide(() =>
      client.merge(task.id, {
        commit: delivery?.commit,
        into,
        ...allowed,
        commitMessage: reworded ?? undefined,
      }),
    );
  return (
    <>
      {reworded !== null && (
        <ProseField label="Commit message" value={reworded} onChange={setReworded} takesFocus />
      )}
      {chosen !== null && (
        <div className="settings">
          <label>
            Branch to merge into
            <input
              className="field"
              value={chosen}
              placeholder={target}
              onChange={(event) => setChosen(event.target.value)}
              autoCapitalize="off"
              spellCheck={false}
              // biome-ignore lint/a11y/noAutofocus: the person has just asked for this field.
              autoFocus
            />
          </label>
        </div>
      )}
      <div className="inline">
        {kind === "server" ? (
          <button type="button" className="button primary" onClick={merge}>
            {label}
          </button>
        ) : (
          <button
            type="button"
            className="button"
            aria-expanded={isAsking}
            onClick={() => setAsking(!isAsking)}
          >
            {isAsking ? "Do not merge" : label}
          </button>
        )}
        <button
          type="button"
          className="button"
          aria-expanded={reworded !== null}
          onClick={() => setReworded(reworded === null ? (delivery?.commitMessage ?? "") : null)}
        >
          {reworded === null ? "Reword" : "Keep the message"}
        </button>
        <button
          type="button"
          className="button"
          aria-expanded={chosen !== null}
          onClick={() => setChosen(chosen === null ? "" : null)}
        >
          {chosen === null ? "Choose the branch" : "Keep the branch"}
        </button>
        {kind === "server" && (
          <span className="muted">If the branch has moved, the work is rebased and tested again first.</span>
        )}
      </div>
      {isAsking && (
        <div className="callout inline">
          <span>
            {allowed.allowKnownFailures
              ? "The known failures still fail on this commit."
              : "The server has no test result for this work."}
          </span>
          <button type="button" className="button" onClick={merge}>
            Merge anyway
          </button>
        </div>
      )}
      <Problem error={error} />
    </>
  );
}
