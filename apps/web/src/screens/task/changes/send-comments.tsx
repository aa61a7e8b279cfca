import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { type ReactNode, useRef, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { NextAccountField, useNextAccount } from "../next-account.tsx";
import { useDecision } from "../use-decision.ts";
import { type Draft, describeLine, isSameLine } from "./comments.tsx";
import { type Range, short } from "./range.ts";
import { TextField } from "./text-field.tsx";
import { type Update, useStored } from "./use-stored.ts";

type Props = {
  task: Task;
  range: Range;
  drafts: Draft[];
  updateDrafts: Update<Draft[]>;
  show(range: Range): void;
};

/** A reply's comments are all on one snapshot, so drafts on several are sent one snapshot at a time. */
export function SendComments({ task, range, drafts, updateDrafts, show }: Props): ReactNode {
  const { decide, error, isPending } = useDecision(task.id);
  const [text, updateText] = useStored(`comments-note.${task.id}`, "");
  const [outcome, setOutcome] = useState("");
  const status = useRef<HTMLParagraphElement>(null);
  const written = drafts.filter((draft) => draft.text.trim() !== "");
  const commit = written.some((draft) => draft.commit === range.commit) ? range.commit : written[0]?.commit;
  const ready = written.filter((draft) => draft.commit === commit);
  const account = useNextAccount(task);
  const obstacle = whyNotSend(task);
  const drop = (gone: Draft[]): void =>
    updateDrafts((all) => all.filter((draft) => !gone.some((each) => isSameLine(each, draft))));

  async function send(): Promise<Task> {
    const comments = ready.map(({ path, line, side, text }) => ({ path, line, side, text }));
    const replied = await client.reply(task.id, {
      comments,
      commit,
      settings: account.settings(),
      parkId: task.parked?.id,
      text: text.trim() === "" ? undefined : text,
    });
    drop(ready);
    updateText(() => "");
    setOutcome(`Sent ${plural(comments.length, "comment")} to the agent.`);
    status.current?.focus({ preventScroll: true });
    return replied;
  }

  return (
    <>
      <p ref={status} className="visually-hidden" role="status" tabIndex={-1}>
        {outcome}
      </p>
      {commit && (
        <form
          className="card review-send"
          aria-label="Draft comments"
          onSubmit={(event) => {
            event.preventDefault();
            if (!obstacle) decide(send);
          }}
        >
          <details>
            <summary>
              {plural(ready.length, "draft")} on <code>{short(commit)}</code>
              {commit !== task.commit && <span className="amber"> (not the current snapshot)</span>}
              {written.length > ready.length && (
                <span className="muted">, {written.length - ready.length} on others</span>
              )}
            </summary>
            <div className="stack">
              {ready.map((draft) => (
                <div key={`${draft.side} ${draft.line} ${draft.path}`} className="inline">
                  <code>
                    {inert(draft.path)}, {describeLine(draft)}
                  </code>
                  <span className="verbatim">{draft.text}</span>
                  <button type="button" className="button quiet review-end" onClick={() => drop([draft])}>
                    Delete
                  </button>
                </div>
              ))}
              <TextField
                label="A note to go with them (optional)"
                value={text}
                onChange={(next) => updateText(() => next)}
              />
            </div>
          </details>
          <NextAccountField task={task} />
          <div className="inline">
            {commit !== range.commit && (
              <button type="button" className="button" onClick={() => show({ commit })}>
                View {short(commit)}
              </button>
            )}
            {!obstacle && (
              <button type="submit" className="button primary">
                {isPending ? "Sending…" : `Send ${plural(ready.length, "comment")}`}
              </button>
            )}
          </div>
          <small className="muted">
            {obstacle ??
              (task.state === "done"
                ? "The agent goes back to work, and this verdict no longer stands."
                : "The agent goes back to work.")}
          </small>
          <Problem error={error} />
        </form>
      )}
    </>
  );
}

function whyNotSend({ state, parked }: Task): string | null {
  if (parked?.reason === "budget") return "The task is at its budget. Raise that first. The drafts are kept.";
  return state === "done" || state === "needs_human"
    ? null
    : "They can be sent when the task stops, or after you pause it.";
}
