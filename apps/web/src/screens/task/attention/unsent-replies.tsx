import type { Task } from "@shonin/core/api/task";
import { inert } from "@shonin/core/text/clean";
import { type ReactNode, useEffect } from "react";
import { useSaved } from "../../../shell/drafts.ts";
import { useUploads } from "../../../ui/attachments/use-uploads.ts";
import { CopyButton } from "../parts/copy-button.tsx";
import { replyDraftOf } from "./reply-form.tsx";
import { useDraft } from "./use-draft.ts";

/** Replies whose form has gone. Each was written for its own park, so only the person moves it to the next. */
export function UnsentReplies({ task }: { task: Task }): ReactNode {
  const [drafts, setDrafts] = useSaved<string[]>(`${task.id}/replies`, []);
  const { parked, state, merge } = task;
  const takesReply = parked !== null || (state === "done" && (merge === null || merge.status === "refused"));
  const current = replyDraftOf(task);
  useEffect(() => {
    if (takesReply && !drafts.includes(current)) setDrafts([...drafts, current]);
  });
  return drafts
    .filter((draft) => !takesReply || draft !== current)
    .map((draft) => <UnsentReply key={draft} draft={draft} current={current} mayMove={takesReply} />);
}

function UnsentReply({
  draft,
  current,
  mayMove,
}: {
  draft: string;
  current: string;
  mayMove: boolean;
}): ReactNode {
  const [text, setText] = useDraft(draft);
  const { files, clear } = useUploads(draft);
  const [, setReply] = useDraft(current);
  const { adopt } = useUploads(current);
  if (text.trim() === "" && files.length === 0) return null;

  function discard(): void {
    setText("");
    clear();
  }
  function move(): void {
    setReply((begun) => [begun, text].filter(Boolean).join("\n\n"));
    adopt(files);
    discard();
  }
  return (
    <section className="card task-attention stack padded" aria-label="Unsent reply">
      <p className="verbatim">
        <span className="muted">The task moved on before you sent this:</span> {text}
      </p>
      {files.length > 0 && (
        <p className="verbatim muted">Attached: {inert(files.map(({ name }) => name).join(", "))}</p>
      )}
      <div className="inline">
        {mayMove && (
          <button type="button" className="button" onClick={move}>
            Move to the reply
          </button>
        )}
        {text !== "" && <CopyButton label="Copy" text={text} />}
        <button type="button" className="button quiet" onClick={discard}>
          Discard
        </button>
      </div>
    </section>
  );
}
