import type { Preview } from "@shonin/core/api/preview";
import type { Task } from "@shonin/core/api/task";
import { findingsIn } from "@shonin/core/verification/shots";
import { type ReactNode, useState } from "react";
import { useLog } from "../log/use-log.tsx";
import { Output, readable } from "../parts/output.tsx";
import { ShotView } from "./shot.tsx";
import "./screenshots.css";

export function ScreenshotsTab({ task }: { task: Task }): ReactNode {
  const { looks, isLoading } = useLog();
  // Null keeps to the latest look as new ones come.
  const [chosen, choose] = useState<number | null>(null);
  const latest = looks.length - 1;
  const look = looks[chosen ?? latest];
  // The log can be behind the task, and it keeps looks that the task has let go of.
  const preview = chosen === null ? (task.preview ?? look?.preview) : look?.preview;
  if (!preview)
    return (
      <p className="card nothing" aria-busy={isLoading}>
        {isLoading ? "Loading the screenshots…" : whyNothing(task)}
      </p>
    );
  return (
    <div className="stack task-shots" aria-busy={isLoading}>
      <div className="inline">
        {looks.length > 1 &&
          looks.map((each, index) => (
            <button
              key={index}
              type="button"
              className="button"
              aria-pressed={each === look}
              onClick={() => choose(index === latest ? null : index)}
            >
              Look {index + 1}
              {index === latest && " (latest)"}
            </button>
          ))}
        <p className="muted">
          Commit <code>{preview.commit.slice(0, 7)}</code>
          {preview.commit !== task.commit && ", which is not the latest"}.
          {look?.wasHandedBack && look.preview.commit === preview.commit && " The agent was shown this."}
        </p>
      </div>
      <Look taskId={task.id} preview={preview} />
    </div>
  );
}

function Look({ taskId, preview }: { taskId: string; preview: Preview }): ReactNode {
  const { problem, baseProblem, shots } = preview;
  if (problem !== null) return <Trouble title="Nothing was looked at." text={problem} />;
  return (
    <>
      {baseProblem !== null && (
        <Trouble
          title="The base was not looked at, so a finding may be older than this change."
          text={baseProblem}
        />
      )}
      {shots.map((shot) => (
        <ShotView
          key={shot.viewport + shot.path}
          taskId={taskId}
          shot={shot}
          findings={findingsIn(preview, shot)}
        />
      ))}
    </>
  );
}

function Trouble({ title, text }: { title: string; text: string }): ReactNode {
  const [first, ...rest] = readable(text).trim().split("\n");
  return (
    <>
      <p className="callout">
        <strong>{title}</strong> {first}
      </p>
      {rest.length > 0 && <Output text={rest.join("\n").trim()} />}
    </>
  );
}

function whyNothing({ state, settings }: Task): string {
  if (state === "done" || state === "cancelled") return "The server took no screenshots of this task.";
  return `No screenshots yet. The server takes them ${settings.test === false ? "when the agent has finished" : "after the tests"}.`;
}
