import { inert } from "@shonin/core/text/clean";
import { parsePatch, type StructuredPatchHunk } from "diff";
import { type ReactNode, useMemo, useState } from "react";
import { Output } from "./output.tsx";
import "./parts.css";

type Line = { kind: string; before?: number; after?: number; text: string };

const linesAtOnce = 2000;
const kinds: Record<string, string> = { "+": "added", "-": "removed", " ": "same" };

/** A finding's patch may have been cut short, and is then shown as it came. */
export function Patch({ text }: { text: string }): ReactNode {
  const hunks = useMemo(() => {
    try {
      return parsePatch(text).flatMap((file) => file.hunks);
    } catch {
      return [];
    }
  }, [text]);
  return hunks.length > 0 ? <Hunks hunks={hunks} /> : <Output text={text} />;
}

function Hunks({ hunks }: { hunks: StructuredPatchHunk[] }): ReactNode {
  const lines = useMemo(() => hunks.flatMap(numbered), [hunks]);
  const [limit, setLimit] = useState(linesAtOnce);
  return (
    <div className="task-patch">
      {lines.slice(0, limit).map(({ kind, before, after, text }, index) => (
        <div key={index} data-kind={kind}>
          <span aria-hidden="true">{before}</span>
          <span aria-hidden="true">{after}</span>
          <code>{inert(text.replace(/\r$/, ""))}</code>
        </div>
      ))}
      {lines.length > limit && (
        <button type="button" className="button quiet" onClick={() => setLimit(limit + linesAtOnce)}>
          Show more ({lines.length - limit} lines left)
        </button>
      )}
    </div>
  );
}

function numbered({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): Line[] {
  let [before, after] = [oldStart, newStart];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return [
    { kind: "note", text: `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@` },
    ...lines.map((text) => {
      const kind = kinds[text[0] ?? " "] ?? "note";
      return {
        kind,
        text,
        before: kind === "same" || kind === "removed" ? before++ : undefined,
        after: kind === "same" || kind === "added" ? after++ : undefined,
      };
    }),
  ];
}
