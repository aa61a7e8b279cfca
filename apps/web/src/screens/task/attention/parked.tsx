import type { Parked as Park, Task } from "@shonin/core/api/task";
import { parkAdvice } from "@shonin/core/task/advice";
import { canTakeOver } from "@shonin/core/task/landing";
import type { ReactNode } from "react";
import { client } from "../../../api/client.ts";
import { Markdown } from "../../../ui/markdown.tsx";
import { Problem } from "../../../ui/problem.tsx";
import { Command } from "../parts/command.tsx";
import { Output, readable } from "../parts/output.tsx";
import { useDecision } from "../use-decision.ts";
import { Findings } from "./findings.tsx";
import { IfAllowed } from "./if-allowed.tsx";
import { ReplyForm } from "./reply-form.tsx";

export function Parked({ task, parked }: { task: Task; parked: Park }): ReactNode {
  const { title, next } = parkAdvice[parked.reason];
  const { decide, error } = useDecision(task.id);
  const commit = parked.reason === "evidence" && task.findings.length > 0 ? task.commit : null;
  return (
    <section className="card task-attention" data-tone="attention" aria-label="What the task needs">
      <div className="stack padded">
        <h2>{title}</h2>
        {commit ? <Findings findings={task.findings} /> : <Message parked={parked} />}
      </div>
      <div className="stack padded answer">
        <p className="muted">{next}</p>
        {commit && (
          <IfAllowed task={task} decision="accept">
            <div className="inline">
              <button
                type="button"
                className="button primary"
                onClick={() => decide(() => client.accept(task.id, commit))}
              >
                Accept commit
              </button>
              <span className="muted">
                Delivers <code>{commit.slice(0, 7)}</code>. The findings stay on its receipt.
              </span>
            </div>
          </IfAllowed>
        )}
        <Problem error={error} />
        <ReplyForm task={task} />
        {canTakeOver(task) && (
          <div className="inline">
            <Command text={`shonin attach ${task.id}`} label="Copy to take over" />
          </div>
        )}
        {parked.reason === "stalled" && task.commit && (
          <div className="inline">
            <Command text={`shonin checkout ${task.id}`} label="Copy to fetch the work" />
          </div>
        )}
      </div>
    </section>
  );
}

function Message({ parked: { reason, message } }: { parked: Park }): ReactNode {
  if (reason === "question" || reason === "blocked") return <Markdown text={message} />;
  const [first, ...rest] = readable(message).trim().split("\n");
  return (
    <>
      <p>{first}</p>
      {rest.length > 0 && <Output text={rest.join("\n").trim()} />}
    </>
  );
}
