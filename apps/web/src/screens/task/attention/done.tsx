import type { Task } from "@shonin/core/api/task";
import { openDenials } from "@shonin/core/task/denials";
import { inert } from "@shonin/core/text/clean";
import { askForTests } from "@shonin/core/verification/mutation";
import { verdictRun } from "@shonin/core/verification/read";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { type ReactNode, useEffect, useState } from "react";
import { useRole } from "../../../api/caller.ts";
import { client } from "../../../api/client.ts";
import { useUploads } from "../../../ui/attachments/use-uploads.ts";
import { headline } from "../../../ui/headline.ts";
import { Problem } from "../../../ui/problem.tsx";
import { WithCode } from "../../../ui/with-code.tsx";
import { NextAccountField, useNextAccount } from "../next-account.tsx";
import { Command } from "../parts/command.tsx";
import { useDecision } from "../use-decision.ts";
import { useRefusal } from "../use-refusal.ts";
import { AgentWords } from "./agent-words.tsx";
import { Denials } from "./denials.tsx";
import { Findings } from "./findings.tsx";
import { Merge } from "./merge.tsx";
import { ReplyForm, replyDraftOf } from "./reply-form.tsx";
import { useDraft } from "./use-draft.ts";

export function Done({ task }: { task: Task }): ReactNode {
  const { tone, mark, sentence, notes } = describeVerdict(task);
  const { decide, error } = useDecision(task.id);
  const [text] = useDraft(replyDraftOf(task));
  const { files } = useUploads(replyDraftOf(task));
  const isBegun = text !== "" || files.length > 0;
  const [hasDraft] = useState(isBegun);
  const [isWriting, setWriting] = useState(hasDraft);
  useEffect(() => {
    if (isBegun) setWriting(true);
  }, [isBegun]);
  const accepted = task.findings.filter((finding) => finding.accepted);
  const isOpen = task.merge === null || task.merge.status === "refused";
  const cautions = notes.filter((note) => note.tone === "caution");
  const facts = notes.filter((note) => note.tone === "fact");
  const mayReply = useRefusal(task, "reply") === null && isOpen;
  const mayRecheck = useRefusal(task, "recheck") === null;
  const mayFetch = useRole("member");
  const account = useNextAccount(task);
  const testRequest = mayReply && askForTests(task);
  const offersWork = mayReply && (isWriting || testRequest || openDenials(task).length > 0);
  return (
    <section className="card task-attention" data-tone={tone} aria-label="Verdict">
      <div className="stack padded">
        <h2 className="verdict">
          <span aria-hidden="true">{mark}</span>
          <span>
            <WithCode sentence={inert(sentence)} />
          </span>
        </h2>
        {cautions.length > 0 && (
          <ul className="notes">
            {cautions.map((note, index) => (
              <li key={index} className="amber">
                <strong>Caution: </strong>
                {inert(note.text)}
              </li>
            ))}
          </ul>
        )}
        {testRequest && (
          <div className="inline indented">
            <button
              type="button"
              className="button"
              onClick={() =>
                decide(() => client.reply(task.id, { ...testRequest, settings: account.settings() }))
              }
            >
              Ask for the missing tests
            </button>
            <span className="muted">The agent goes back to work, and this verdict no longer stands.</span>
          </div>
        )}
        {facts.length > 0 && (
          <p className="muted indented">{inert(facts.map((note) => note.text).join(" "))}</p>
        )}
        <AgentWords summary={task.summary} conflicts={task.conflicts} />
        {accepted.length > 0 && (
          <details>
            <summary className="muted">What was accepted</summary>
            <div className="stack">
              <Findings findings={accepted} />
            </div>
          </details>
        )}
      </div>
      <div className="stack padded answer">
        <p>
          <span className="muted">Branch</span> <code>{task.branch}</code>
        </p>
        {task.commitMessage !== null && (
          <p>
            <span className="muted">Commit</span>{" "}
            {headline(task.merge?.commitMessage ?? task.commitMessage, 100)}
          </p>
        )}
        <Denials task={task} />
        <Merge task={task} />
        {mayReply && (
          <div className="inline">
            <Command text={`shonin pr ${task.id}`} label="Copy to open a pull request" />
          </div>
        )}
        <div className="inline">
          {mayFetch && <Command text={`shonin checkout ${task.id}`} label="Copy command" />}
          <div className="inline further">
            {mayReply && (
              <button
                type="button"
                className="button"
                aria-expanded={isWriting}
                onClick={() => setWriting(!isWriting)}
              >
                Ask for more
              </button>
            )}
            {mayRecheck && verdictRun(task) && task.merge?.status !== "pending" && (
              <button type="button" className="button" onClick={() => decide(() => client.recheck(task.id))}>
                Recheck
              </button>
            )}
          </div>
        </div>
        <Problem error={error} />
        {offersWork && <NextAccountField task={task} />}
        {isWriting && mayReply && <ReplyForm task={task} takesFocus={!hasDraft} />}
      </div>
    </section>
  );
}
