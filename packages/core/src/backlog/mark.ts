import type { BacklogRef } from "../api/task.ts";
import { type Box, findBoxes, selfChecked, splitSuffix } from "./boxes.ts";
import { maxFileBytes } from "./limits.ts";
import { decodeSource, encodeSource, type Line, type Source } from "./source.ts";

type Marks = { tick: string; suffix: string };
type Parsed = { source: Source; boxes: Map<string, Box> };

/**
 * The file as a snapshot holds it: the agent's edits, every box as the base has it, and the server's mark
 * on this item. Edits that lose the item are dropped, since there would be nothing left to tick.
 */
export function markItem(
  base: Uint8Array,
  edited: Uint8Array | null,
  item: BacklogRef,
  mark: "done" | "self" | "none",
): Uint8Array {
  const original = parse(base);
  const target = [edited && parse(edited), original].find((file) => file?.boxes.has(keyOf(item)));
  if (!target) return edited ?? base;

  const lines = [...target.source.lines];
  for (const [key, box] of target.boxes) {
    const line = lines[box.start];
    if (!line) continue;
    const was = original?.boxes.get(key);
    const now = marksOf(line);
    const old = was && original?.source.lines[was.start];
    const oldTick = was?.isTicked && old ? marksOf(old).tick : " ";
    const marks = {
      // An empty box may hold a tab or a no-break space.
      tick: box.isTicked || was?.isTicked ? oldTick : now.tick,
      suffix: old ? marksOf(old).suffix : "",
    };
    if (key === keyOf(item) && mark === "done" && !was?.isTicked) marks.tick = "x";
    if (key === keyOf(item) && mark === "self") marks.suffix ||= selfChecked;
    lines[box.start] = withMarks(line, marks);
  }
  return encodeSource({ ...target.source, lines });
}

function parse(bytes: Uint8Array): Parsed | null {
  // Twice what the reader takes, so that a file near the limit has room for edits.
  if (bytes.length > 2 * maxFileBytes) return null;
  const source = decodeSource(bytes);
  return { source, boxes: new Map(findBoxes(source.lines).map((box) => [keyOf(box), box])) };
}

function keyOf({ text, nth }: Pick<BacklogRef, "text" | "nth">): string {
  return `${nth} ${text}`;
}

/** Only list and quote markers stand before a box, so its brackets are the line's first. */
function marksOf({ raw }: Line): Marks {
  return { tick: raw.slice(raw.indexOf("[") + 1, raw.indexOf("]")), suffix: splitSuffix(raw).suffix };
}

function withMarks(line: Line, { tick, suffix }: Marks): Line {
  const { before, after } = splitSuffix(line.raw);
  const ticked = before.slice(0, before.indexOf("[") + 1) + tick + before.slice(before.indexOf("]"));
  return { ...line, raw: ticked + suffix + after };
}
