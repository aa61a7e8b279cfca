import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { type ReactNode, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { Command } from "../parts/command.tsx";
import { useDecision } from "../use-decision.ts";
import { Findings } from "./findings.tsx";
import { Merge } from "./merge.tsx";
import { ReplyForm } from "./reply-form.tsx";

export function Done({ task }: { task: Task }): ReactNode {
  const { tone, mark, sentence, notes } = describeVerdict(task);
  const { decide, error } = useDecision(task.id);
  const [isWriting, setWriting] = useState(false);
  const accepted = task.findings.filter((finding) => finding.accepted);
  const isOpen = task.merge === null || task.merge.status === "refused";
  return (
    <section className="card task-attention" data-tone={tone} aria-label="Verdict">
      <div className="stack padded">
        <h2 className="verdict">
          <span aria-hidden="true">{mark}</span>
          <span>{withCode(inert(sentence))}</span>
        </h2>
        {notes.length > 0 && (
          <ul className="notes">
            {notes.map((note, index) => (
              <li key={index} className={note.tone === "caution" ? "amber" : undefined}>
                {note.tone === "caution" && <strong>Caution: </strong>}
                {inert(note.text)}
              </li>
            ))}
          </ul>
        )}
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
        <Merge task={task} />
        {isOpen && (
          <div className="inline">
            <Command text={`shonin pr ${task.id}`} label="Copy to open a pull request" />
          </div>
        )}
        <div className="inline">
          <Command text={`shonin checkout ${task.id}`} label="Copy command" />
          <div className="inline further">
            {isOpen && (
              <button
                type="button"
                className="button"
                aria-expanded={isWriting}
                onClick={() => setWriting(!isWriting)}
              >
                Ask for more
              </button>
            )}
            {tone === "verified" && (
              <button type="button" className="button" onClick={() => decide(() => client.recheck(task.id))}>
                Recheck
              </button>
            )}
          </div>
        </div>
        <Problem error={error} />
        {isWriting && isOpen && <ReplyForm task={task} />}
      </div>
    </section>
  );
}

/** The command may hold backticks itself, so only the outermost pair counts. */
function withCode(sentence: string): ReactNode {
  const [, before, code, after] = /^(.*?)`(.*)`(.*)$/s.exec(sentence) ?? [];
  if (code === undefined) return sentence;
  return (
    <>
      {before}
      <code>{code}</code>
      {after}
    </>
  );
}
