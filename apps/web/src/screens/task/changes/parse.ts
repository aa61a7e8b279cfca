import { inert } from "@shonin/core/text/clean";
import { expandFromRawCode, getCorrespondingOldLineNumber, type HunkData, parseDiff } from "react-diff-view";
import type { Line } from "./comments.tsx";

export type TextDiff = { hunks: string; before: string | null };
/** Old lines, from `start` up to but without `end`. */
export type Span = [start: number, end: number];
export type Parsed = { hunks: HunkData[]; oldLines: string[] | null; notes: string[] };

/** `isPaired` puts each removed line next to the added one that replaces it. */
export function parse({ hunks, before }: TextDiff, isPaired: boolean): Parsed {
  const lines = hunks
    .split("\n")
    .filter((line, at, all) => /^[-+ ]/.test(line) && !all[at + 1]?.startsWith("\\"));
  // A file that is CRLF throughout reads better without the sign.
  const sign =
    lines.length > 0 && lines.every((line) => line.endsWith("\r")) && !hunks.includes("\r\n\\") ? "" : "^M";
  const visible = (text: string): string => inert(text.replace(/\r(?=\n|$)/g, sign));
  const [file] = parseDiff(
    `diff --git a/f b/f\n--- a/f\n+++ b/f\n${visible(hunks)}`,
    isPaired ? { nearbySequences: "zip" } : {},
  );
  const lacking = [
    file?.oldEndingNewLine === false && "old",
    file?.newEndingNewLine === false && "new",
  ].filter(Boolean);
  return {
    hunks: file?.hunks ?? [],
    oldLines: before ? visible(before).replace(/\n$/, "").split("\n") : null,
    notes: lacking.map((side) => `No newline at the end of the ${side} file.`),
  };
}

/** The hunks with more context: the spans that were asked for, and the lines that have comments. */
export function reveal({ hunks, oldLines }: Parsed, spans: Span[], commented: Line[]): HunkData[] {
  if (!oldLines) return hunks;
  const single = commented
    .map(({ side, line }) => (side === "old" ? line : getCorrespondingOldLineNumber(hunks, line)))
    .filter((line) => line > 0 && line <= oldLines.length)
    .map((line): Span => [line, line + 1]);
  return [...spans, ...single].reduce(
    (wider, [start, end]) => expandFromRawCode(wider, oldLines, start, end),
    hunks,
  );
}

export function firstLines(hunks: HunkData[], limit: number): { hunks: HunkData[]; left: number } {
  let room = limit;
  const kept = hunks.flatMap((hunk) => {
    const changes = hunk.changes.slice(0, Math.max(0, room));
    room -= hunk.changes.length;
    return changes.length > 0 ? [{ ...hunk, changes }] : [];
  });
  return { hunks: kept, left: Math.max(0, -room) };
}
