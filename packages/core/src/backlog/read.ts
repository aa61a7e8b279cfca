import type { BacklogItem } from "../api/backlog.ts";
import { type Box, findBoxes } from "./boxes.ts";
import { maxFileBytes, maxItems } from "./limits.ts";
import { decodeSource, type Line } from "./source.ts";

/** `body` is the whole list item, as it is written. */
export type Item = Omit<BacklogItem, "task"> & { body: string };

export type Reading = { items: Item[]; notices: string[] } | { error: string };

/** The items of one file. A box inside another item is a detail of that item, and no item itself. */
export function readBacklog(file: string, bytes: Uint8Array): Reading {
  if (bytes.length > maxFileBytes) return { error: describeTooLarge(file, bytes.length) };
  const { lines } = decodeSource(bytes);
  if (lines.some(({ raw }) => raw.includes("\0")))
    return {
      error: `${file} holds NUL bytes, like UTF-16 without a BOM or a binary file. Save it as UTF-8.`,
    };

  const boxes = findBoxes(lines).filter(({ isNested }) => !isNested);
  if (boxes.length > maxItems)
    return { error: `${file} has ${boxes.length} items, over the limit of ${maxItems}. Split it.` };
  const items = boxes.map((box, index) => ({
    file,
    text: box.text,
    nth: box.nth,
    number: index + 1,
    line: box.start + 1,
    headings: box.headings,
    status: statusOf(box),
    body: bodyOf(box, lines),
  }));
  return { items, notices: noticesOn(file, lines) };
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

const slips: [pattern: RegExp, notice: string][] = [
  [
    /\uFFFD/,
    "is not valid UTF-8, so the agent would be given \uFFFD for some letters. Save the file as UTF-8",
  ],
  [
    /^\s*(?:[-*+](?:[^\S \t]*\[[ xX]\]| \[\])\s|[•–—]\s\[[ xX]\]\s|[-*+] \[[ xX]\][\p{L}\p{N}])/u,
    'is no item. If it should be one, start it with "- [ ] ", in plain spaces',
  ],
  [/^#{1,6}[^\S \t]/, "is no heading. If it should be one, type a plain space after the #"],
];

function noticesOn(file: string, lines: Line[]): string[] {
  return slips.flatMap(([pattern, notice]) => {
    const index = lines.findIndex(({ text }) => pattern.test(text));
    return index === -1 ? [] : `${file}:${index + 1} ${notice}.`;
  });
}
