import type { Mutant } from "@shonin/core/api/checks";
import { plural } from "@shonin/core/text/plural";
import { type ReactElement, type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import {
  type ChangeData,
  computeNewLineNumber,
  computeOldLineNumber,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type RenderGutter,
} from "react-diff-view";
import type { File } from "./arrange.ts";
import { colour } from "./colour.ts";
import {
  type Draft,
  DraftComment,
  describeLine,
  isSameLine,
  type Line,
  type Placed,
  SentComment,
} from "./comments.tsx";
import { moveFocus } from "./move-focus.ts";
import { firstLines, parse, reveal, type Span, type TextDiff } from "./parse.ts";
import type { Range } from "./range.ts";
import { Survivor } from "./survivor.tsx";
import type { Update } from "./use-stored.ts";
import "./lines.css";

/** Without `updateDrafts`, the reader cannot comment. */
export type LinesProps = Range & {
  file: File;
  isSplit: boolean;
  comments: Placed[];
  survivors: Mutant[];
  drafts: Draft[];
  updateDrafts?: Update<Draft[]>;
};

const kinds = { insert: "Added", delete: "Removed", normal: "Unchanged" };
const step = 20;
const linesAtOnce = 2000;

export function Lines({
  diff,
  file,
  commit,
  from,
  isSplit,
  comments,
  survivors,
  drafts,
  updateDrafts,
}: LinesProps & { diff: TextDiff }): ReactNode {
  const { path } = file;
  const root = useRef<HTMLDivElement>(null);
  const parsed = useMemo(() => parse(diff, isSplit), [diff, isSplit]);
  const { oldLines, notes } = parsed;
  const tokens = useMemo(() => colour(path, parse(diff, true)), [path, diff]);
  const [revealed, setRevealed] = useState<Span[]>([]);
  const [limit, setLimit] = useState(linesAtOnce);
  const [editing, setEditing] = useState<Draft | null>(null);

  const places = [
    ...comments.flatMap(({ place }) => (place?.line ? [{ side: place.side, line: place.line }] : [])),
    ...survivors.map(({ line }): Line => ({ side: "new", line })),
  ];
  // As text, so that typing in a draft does not draw the lines again.
  const commented = [...places, ...drafts].map(({ side, line }) => `${side} ${line}`).join();
  const { hunks, left } = useMemo(
    () => firstLines(reveal(parsed, revealed, [...places, ...drafts]), limit),
    [parsed, revealed, commented, limit],
  );

  const first = hunks[0]?.changes.find(({ type }) => !from || type !== "delete");
  const renderGutter: RenderGutter = useCallback(
    ({ change, side, renderDefault }) => {
      const line = lineOf(change);
      const isFile = (side === "old" ? file.oldMode : file.newMode)?.startsWith("100");
      if (!updateDrafts || !isFile || side !== line.side || (from && side === "old")) return renderDefault();
      const draft = { commit, path, ...line, text: "" };
      function begin(): void {
        updateDrafts?.((all) => (all.some((each) => isSameLine(each, draft)) ? all : [...all, draft]));
        setEditing(draft);
      }
      return (
        <button
          type="button"
          data-line={describeLine(line)}
          aria-label={`Comment on ${describeLine(line)}`}
          aria-description={`${kinds[change.type]}: ${change.content}`}
          tabIndex={change === first ? 0 : -1}
          onClick={begin}
        >
          {renderDefault()}
        </button>
      );
    },
    [updateDrafts, commit, from, file, path, first],
  );

  const all = hunks.flatMap(({ changes }) => changes);
  const widgets: Record<string, ReactNode[]> = {};
  const unplaced: ReactNode[] = [];
  function attach(
    side: Line["side"] | undefined,
    line: number | null | undefined,
    widget: (isPlaced: boolean) => ReactNode,
  ): void {
    const numberOf = side === "old" ? computeOldLineNumber : computeNewLineNumber;
    const change = all.find((each) => numberOf(each) === line);
    if (change) widgets[getChangeKey(change)] = [...(widgets[getChangeKey(change)] ?? []), widget(true)];
    else unplaced.push(widget(false));
  }
  function leave(draft: Draft): void {
    setEditing(null);
    root.current?.querySelector<HTMLElement>(`[data-line="${describeLine(draft)}"]`)?.focus();
  }
  for (const [index, mutant] of survivors.entries())
    attach("new", mutant.line, () => <Survivor key={index} mutant={mutant} />);
  for (const comment of comments)
    attach(comment.place?.side, comment.place?.line, (isPlaced) => (
      <SentComment
        key={comment.id}
        comment={comment}
        showsCode={!isPlaced || comment.place?.isChanged === true}
      />
    ));
  for (const draft of updateDrafts ? drafts : [])
    attach(draft.side, draft.line, () => (
      <DraftComment
        key={describeLine(draft)}
        draft={draft}
        isEditing={editing !== null && isSameLine(editing, draft)}
        onEdit={() => setEditing(draft)}
        onClose={() => leave(draft)}
        onChange={(text) =>
          updateDrafts?.((every) => every.map((each) => (isSameLine(each, draft) ? { ...each, text } : each)))
        }
        onDelete={() => {
          updateDrafts?.((every) => every.filter((each) => !isSameLine(each, draft)));
          leave(draft);
        }}
      />
    ));

  function gap(index: number): ReactElement[] {
    const [above, below] = [hunks[index - 1], hunks[index]];
    const start = above ? above.oldStart + above.oldLines : 1;
    const end = below ? below.oldStart : left > 0 ? 0 : (oldLines?.length ?? 0) + 1;
    if (end <= start) return [];
    const button = (label: string, span: Span): ReactNode => (
      <button
        type="button"
        onClick={({ currentTarget }) => {
          // This button may go, and focus would fall to the page's top with it.
          if (span[1] - span[0] === end - start)
            currentTarget.closest<HTMLElement>(".review-lines")?.focus({ preventScroll: true });
          setRevealed([...revealed, span]);
        }}
      >
        {label}
      </button>
    );
    const isLong = end - start > step;
    // As in git's own heading of a hunk: the last line above that starts with a letter.
    const heading = below && oldLines?.slice(start - 1, end - 1).findLast((line) => /^[A-Za-z_$]/.test(line));
    return [
      <Decoration key={`gap ${index}`}>
        <div className="review-gap">
          {oldLines && isLong && above && button(`↓ ${step} more`, [start, start + step])}
          {oldLines && isLong && below && button(`↑ ${step} more`, [end - step, end])}
          {oldLines ? (
            button(`Show ${plural(end - start, "line")}`, [start, end])
          ) : (
            <span>{plural(end - start, "line")} not shown</span>
          )}
          <code className="truncated">{heading}</code>
        </div>
      </Decoration>,
    ];
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the buttons inside.
    <div
      ref={root}
      className="review-lines"
      tabIndex={-1}
      onKeyDown={(event) => moveFocus(event, "[data-line]")}
    >
      {unplaced}
      <Diff
        diffType="modify"
        viewType={isSplit && file.oldMode && file.newMode ? "split" : "unified"}
        hunks={hunks}
        tokens={tokens}
        widgets={widgets}
        renderGutter={renderGutter}
        optimizeSelection
      >
        {() => [
          ...hunks.flatMap((hunk, index) => [...gap(index), <Hunk key={index} hunk={hunk} />]),
          ...gap(hunks.length),
        ]}
      </Diff>
      {left > 0 && (
        <button type="button" className="button quiet" onClick={() => setLimit(limit + linesAtOnce)}>
          Show more ({plural(left, "line")} left)
        </button>
      )}
      {file.newMode === "120000" ? (
        <p className="muted">The link's target is shown as its one line.</p>
      ) : (
        notes.map((note) => (
          <p key={note} className="muted">
            {note}
          </p>
        ))
      )}
    </div>
  );
}

function lineOf(change: ChangeData): Line {
  return change.type === "delete"
    ? { side: "old", line: change.lineNumber }
    : { side: "new", line: computeNewLineNumber(change) };
}
