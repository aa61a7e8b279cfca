import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { summaryHeading } from "@shonin/core/verification/wording";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useRole } from "../../../api/caller.ts";
import { Markdown } from "../../../ui/markdown.tsx";
import { useLog } from "../log/use-log.tsx";
import { NextAccountField } from "../next-account.tsx";
import { CopyButton } from "../parts/copy-button.tsx";
import { Denials } from "./denials.tsx";
import { IfAllowed } from "./if-allowed.tsx";
import { ReplyForm } from "./reply-form.tsx";

/** What came of a question. */
export function Answer({ task }: { task: Task }): ReactNode {
  const { lastReply } = useLog();
  const mayStart = useRole("member");
  const answer = task.answer ?? "";
  const start = new URLSearchParams({ project: task.project, answerOf: task.id });
  return (
    <section className="card task-attention" aria-label="Answer">
      <div className="stack padded">
        <div>
          <h2>The answer</h2>
          <small className="muted">{summaryHeading}</small>
        </div>
        {lastReply && (
          <p className="verbatim">
            <span className="muted">To the follow-up:</span> {inert(lastReply)}
          </p>
        )}
        <Markdown text={answer} />
        <div className="inline">
          {mayStart && (
            <Link className="button" href={`/new?${start}`}>
              Start a task from this answer
            </Link>
          )}
          <CopyButton label="Copy" text={answer} />
        </div>
      </div>
      <div className="stack padded answer">
        <IfAllowed task={task} decision="reply">
          <NextAccountField task={task} />
          <ReplyForm task={task} />
        </IfAllowed>
        <Denials task={task} />
      </div>
    </section>
  );
}
