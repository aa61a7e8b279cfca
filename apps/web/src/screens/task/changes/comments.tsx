import type { CommentPlace } from "@shonin/core/api/changes";
import type { Comment } from "@shonin/core/api/collaboration";
import { inert } from "@shonin/core/text/clean";
import { type ReactNode, useEffect, useRef } from "react";
import { Ago } from "../../../ui/time.tsx";
import { type Range, short } from "./range.ts";
import { TextField } from "./text-field.tsx";

export type Line = { side: "new" | "old"; line: number };
export type Draft = Line & { commit: string; path: string; text: string };
/** `place` is where it stands in the snapshot that is shown. A comment on a later one has none. */
export type Placed = Comment & { place?: CommentPlace; isEarlier: boolean };

const mostCharacters = 8192;

export function placeComments(comments: Comment[], places: CommentPlace[], commit: string): Placed[] {
  return comments.map((comment) => {
    const place = places.find(({ id }) => id === comment.id);
    return { ...comment, place, isEarlier: place !== undefined && comment.commit !== commit };
  });
}

export function isSameLine(a: Draft, b: Draft): boolean {
  return a.commit === b.commit && a.path === b.path && a.side === b.side && a.line === b.line;
}

export function describeLine({ side, line }: Line): string {
  return `${side === "old" ? "old line" : "line"} ${line}`;
}

export function SentComments({
  comments,
  startsOpen,
  show,
}: {
  comments: Placed[];
  startsOpen: boolean;
  show(range: Range): void;
}): ReactNode {
  if (comments.length === 0) return null;
  const earlier = comments.filter(({ isEarlier }) => isEarlier);
  const changed = earlier.filter(({ place }) => place?.isChanged).length;
  return (
    <details className="card review-list" open={startsOpen}>
      <summary>
        Comments ({comments.length}){" "}
        {earlier.length > 0 && (
          <span className="muted">
            {changed} of {earlier.length} commented lines changed since
          </span>
        )}
      </summary>
      <ol>
        {comments.map((comment) => (
          <li key={comment.id}>
            <div className="inline">
              <code>
                {inert(comment.path)}, {describeLine(comment)}
              </code>
              <button
                type="button"
                className="button quiet review-end"
                onClick={() => show({ commit: comment.commit })}
              >
                View {short(comment.commit)}
              </button>
            </div>
            <SentComment comment={comment} showsCode />
          </li>
        ))}
      </ol>
    </details>
  );
}

export function SentComment({ comment, showsCode }: { comment: Placed; showsCode: boolean }): ReactNode {
  const { by, at, commit, code, text, place, isEarlier, isOpinion } = comment;
  const isAstray = isOpinion && code === "";
  return (
    <div className="review-comment" data-kind={isOpinion ? "opinion" : undefined}>
      <div className="inline">
        {isOpinion ? (
          <>
            <b>A model's opinion</b>
            <span className="muted">from {inert(by)}</span>
          </>
        ) : (
          <b>{inert(by)}</b>
        )}
        <span className="muted">
          on <code>{short(commit)}</code>, <Ago at={at} />
        </span>
        {isEarlier && !isAstray && (
          <span className="badge" data-tone={place?.isChanged ? "working" : "attention"}>
            {place?.isChanged ? "Line changed" : "Line not changed"}
          </span>
        )}
      </div>
      {isAstray && <p className="muted">There is no code at {describeLine(comment)}, which it names.</p>}
      {showsCode && !isAstray && <pre>{inert(code)}</pre>}
      <p className="verbatim">{inert(text)}</p>
    </div>
  );
}

type DraftProps = {
  draft: Draft;
  isEditing: boolean;
  onEdit(): void;
  onClose(): void;
  onChange(text: string): void;
  onDelete(): void;
};

/** Each keystroke is stored, so there is nothing to lose by leaving it open. */
export function DraftComment({
  draft,
  isEditing,
  onEdit,
  onClose,
  onChange,
  onDelete,
}: DraftProps): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!isEditing) return;
    field.current?.focus({ preventScroll: true });
    field.current?.form?.scrollIntoView({ block: "nearest" });
  }, [isEditing]);
  const isBlank = draft.text.trim() === "";
  const close = isBlank ? onDelete : onClose;
  const remove = (
    <button type="button" className="button quiet" onClick={onDelete}>
      Delete
    </button>
  );
  if (!isEditing)
    return (
      <div className="review-comment">
        <div className="inline">
          <span className="badge" data-tone="unknown">
            Draft
          </span>
          <button type="button" className="button quiet review-end" onClick={onEdit}>
            Edit
          </button>
          {remove}
        </div>
        <p className="verbatim">{draft.text}</p>
      </div>
    );
  return (
    <form
      className="review-comment"
      onSubmit={(event) => {
        event.preventDefault();
        close();
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        event.preventDefault();
        close();
      }}
    >
      <TextField
        ref={field}
        label={`Your comment on ${describeLine(draft)}`}
        value={draft.text}
        maxLength={mostCharacters}
        onChange={onChange}
      />
      <div className="inline">
        <button type="submit" className="button">
          Keep as draft
        </button>
        {remove}
      </div>
    </form>
  );
}
