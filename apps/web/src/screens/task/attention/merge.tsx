import type { Task } from "@shonin/core/api/task";
import { describeMerge } from "@shonin/core/task/landing";
import { type ReactNode, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { useDecision } from "../use-decision.ts";
import { IfAllowed } from "./if-allowed.tsx";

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
  const into = task.merge?.target;
  const label = `Merge into ${into ?? task.base.ref}`;
  const merge = (allowSelfChecked: boolean): void =>
    decide(() => client.merge(task.id, { into, allowSelfChecked }));
  return (
    <>
      {task.verification?.kind === "server" ? (
        <div className="inline">
          <button type="button" className="button primary" onClick={() => merge(false)}>
            {label}
          </button>
          <span className="muted">If the branch has moved, the work is rebased and tested again first.</span>
        </div>
      ) : (
        <div className="inline">
          <button
            type="button"
            className="button"
            aria-expanded={isAsking}
            onClick={() => setAsking(!isAsking)}
          >
            {isAsking ? "Do not merge" : label}
          </button>
        </div>
      )}
      {isAsking && (
        <div className="callout inline">
          <span>The server has no test result for this work.</span>
          <button type="button" className="button" onClick={() => merge(true)}>
            Merge anyway
          </button>
        </div>
      )}
      <Problem error={error} />
    </>
  );
}
