import type { BacklogItem } from "../api/backlog.ts";
import { type Box, findBoxes } from "./boxes.ts";
import { maxFileBytes, maxItems } from "./limits.ts";
import { decodeSource, type Line } from "./source.ts";

/** `body` is the whole list item, as it is written. */
export type Item = Omit<BacklogItem, "task" | "doneBy"> & { body: string };

export type Reading = { items: Item[]; notices: string[] } | { error: string };

/** The items of one file. A box inside another item is a detail of that item, and no item itself. */
export function readBacklog(file: string, bytes: Uint8Array): Reading {
  if (bytes.length > maxFileBytes) return { error: describeTooLarge(file, bytes.length) };
  const { lines } = decodeSource(bytes);
  if (lines.some(({ raw }) => raw.includes("\0")))
    return {
      error: `${file} holds NUL bytes, like UTF-16 without a BOM or a binary file. Save it as UTF-8.`,
    };

  const found = findBoxes(lines);
  const boxes = found.filter(({ isNested }) => !isNested);
  if (boxes.length > maxItems)
    return { error: `${file} has ${boxes.length} items, over the limit of ${maxItems}. Split it.` };
  const items = boxes.map((box, index) => ({
    file,
    text: box.text,
    title: box.title,
    nth: box.nth,
    number: index + 1,
    line: box.start + 1,
    headings: box.headings,
    status: statusOf(box),
    body: bodyOf(box, lines),
  }));
  return { items, notices: [...noticeSkipped(file, lines, found), ...noticesOn(file, lines)] };
}

export function describeTooLarge(file: string, size: number): string {
  return `${file} is ${Math.ceil(size / 1024)} KiB, over a backlog's limit of ${maxFileBytes / 1024} KiB. Split it.`;
}

function statusOf({ isTicked, isSelfChecked }: Box): Item["status"] {
  if (isTicked) return "done";
  return isSelfChecked ? "self_checked" : "open";
}

function bodyOf({ start, end }: Box, lines: Line[]): string {
  const texts = lines.slice(start, end).map(({ text }) => text);
  const indent = /^[ \t]*/.exec(texts[0] ?? "")?.[0] ?? "";
  return texts
    .map((text) => (text.startsWith(indent) ? text.slice(indent.length) : text))
    .join("\n")
    .trimEnd();
}

/** Anything like a bullet and a box, before some text. A link, as in `- [x](url)`, is none. */
const likeItem =
  /^[\s\p{Cf}>]*(?:[-*+•◦‐-―−]|\d{1,9}[.)])[\s\p{Cf}]*[[［][\s\p{Cf}xX]{0,5}[\]］](?![([])[\s\p{Cf}]*\S/u;
/** If such a line is no item, it is in a code block or a comment, on purpose. */
const wellFormed = /^[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+\[[ xX]\][ \t]/;
const maxSkipped = 20;

function noticeSkipped(file: string, lines: Line[], boxes: Box[]): string[] {
  const found = new Set(boxes.map(({ start }) => start));
  const skipped = lines.flatMap(({ text }, index) =>
    !found.has(index) && likeItem.test(text) && !wellFormed.test(text) ? [index + 1] : [],
  );
  const notices = skipped
    .slice(0, maxSkipped)
    .map(
      (line) => `${file}:${line} is no item. If it should be one, start it with "- [ ] ", in plain spaces.`,
    );
  const more = skipped.length - maxSkipped;
  return more > 0 ? [...notices, `${file} has ${more} more like that.`] : notices;
}

const slips: [pattern: RegExp, notice: string][] = [
  [
    /\uFFFD/,
    "is not valid UTF-8, so the agent would be given \uFFFD for some letters. Save the file as UTF-8",
  ],
  [/^#{1,6}[^\S \t]/, "is no heading. If it should be one, type a plain space after the #"],
];

function noticesOn(file: string, lines: Line[]): string[] {
  return slips.flatMap(([pattern, notice]) => {
    const index = lines.findIndex(({ text }) => pattern.test(text));
    return index === -1 ? [] : `${file}:${index + 1} ${notice}.`;
  });
}
