import MarkdownIt from "markdown-it";
import type { Line } from "./source.ts";

export type Box = {
  /** Its line, and the line after its list item, from 0. */
  start: number;
  end: number;
  text: string;
  /** `text`, with the lines that it wraps onto. */
  title: string;
  /** Which of the file's boxes with that text. */
  nth: number;
  isTicked: boolean;
  isSelfChecked: boolean;
  /** Inside another box's list item. */
  isNested: boolean;
  /** The headings, then the plain list items, that it stands under. */
  headings: string[];
};

type Parent = { label: string; hasBox: boolean };

export const selfChecked = " (self-checked)";

// Blocks alone: inline markup and link definitions hold no item, and are where a parser gets slow.
const markdown = new MarkdownIt("commonmark", { maxNesting: 40 }).disable(["inline", "reference"]);

// Each item repeats its headings.
const maxHeadingLength = 200;

const leastWrapWidth = 60;

const box = /^\[([xX]|[^\S\n])\][^\S\n]+(?=\S)/;

/** A line up to the end of its box, with any kind of space, or a character that has no width, between the signs. */
const boxLead = /^[\s\p{Cf}>]*(?:[-*+]|\d{1,9}[.)])[\s\p{Cf}]+\[[\s\p{Cf}xX]{1,3}\][\s\p{Cf}]*/u;

/** Every list item that starts with a box, as CommonMark reads the file. */
export function findBoxes(lines: Line[]): Box[] {
  const tokens = markdown.parse(
    blankFrontMatter(lines.map(({ text }) => withPlainSpaces(text))).join("\n"),
    {},
  );
  const boxes: Box[] = [];
  const counts = new Map<string, number>();
  const parents: Parent[] = [];
  let outline: { tag: string; title: string }[] = [];

  for (const [index, { type, tag, map, level }] of tokens.entries()) {
    if (type === "list_item_close") parents.pop();
    if (type === "heading_open" && level === 0) {
      const title = firstLineOf(tokens[index + 1]?.content).slice(0, maxHeadingLength);
      outline = [...outline.filter((heading) => heading.tag < tag), { tag, title }];
    }
    if (type !== "list_item_open" || !map) continue;

    const paragraph = tokens[index + 1]?.type === "paragraph_open" ? tokens[index + 2] : undefined;
    const label = firstLineOf(paragraph?.content);
    const found = box.exec(label);
    if (found && paragraph?.map) {
      // The line itself, as a mark will see it: the label has lost any no-break space at its end.
      const { before, suffix } = splitSuffix(lines[paragraph.map[0]]?.text ?? "");
      const text = before.slice(before.indexOf("]") + 1).trim();
      const nth = counts.get(text) ?? 0;
      counts.set(text, nth + 1);
      boxes.push({
        start: paragraph.map[0],
        end: map[1],
        text,
        title: unwrap(text, paragraph.content),
        nth,
        isTicked: /x/i.test(found[0]),
        isSelfChecked: suffix !== "",
        isNested: parents.some(({ hasBox }) => hasBox),
        headings: [...outline.map(({ title }) => title), ...parents.map((parent) => parent.label)].filter(
          Boolean,
        ),
      });
    }
    parents.push({ label: label.slice(0, maxHeadingLength), hasBox: found !== null });
  }
  return boxes;
}

/** Cuts a line around the place of its " (self-checked)", which is before its trailing spaces. */
export function splitSuffix(line: string): { before: string; suffix: string; after: string } {
  const end = skipBack(line, line.length);
  let start = end;
  while (line.endsWith(selfChecked, start)) start = skipBack(line, start - selfChecked.length);
  return { before: line.slice(0, start), suffix: line.slice(start, end), after: line.slice(end) };
}

/** A line goes on the one before, unless it starts with a capital after a full stop or a line with room to spare. */
function unwrap(text: string, paragraph: string): string {
  const lines = [
    text,
    ...paragraph
      .split("\n")
      .slice(1)
      .map((line) => line.trim()),
  ];
  const end = lines.findIndex((line, index) => {
    const before = lines[index - 1];
    if (before === undefined || /^\p{Ll}/u.test(line) || before.endsWith(",")) return false;
    return /[.!?。]$/.test(before) || (before.length < leastWrapWidth && /^\p{Lu}/u.test(line));
  });
  return lines.slice(0, end === -1 ? undefined : end).join(" ");
}

/** Text pasted from a page or a chat has no-break spaces, which Markdown takes for letters. */
function withPlainSpaces(line: string): string {
  return line.replace(boxLead, (lead) => lead.replace(/\p{Cf}/gu, "").replace(/[^\S\t]/g, " "));
}

function skipBack(line: string, from: number): number {
  let index = from;
  while (line[index - 1] === " " || line[index - 1] === "\t") index--;
  return index;
}

function firstLineOf(content: string = ""): string {
  const [line = ""] = content.split("\n", 1);
  return line.trim();
}

/** A file may also open with a rule, so front matter must start with a key. */
function blankFrontMatter(lines: string[]): string[] {
  const fence = lines[0]?.trimEnd();
  if (fence !== "---" && fence !== "+++") return lines;
  const end = lines.findIndex((line, index) => index > 0 && [fence, "..."].includes(line.trimEnd()));
  const first = lines.slice(1, Math.max(1, end)).find((line) => /^[^#\s]/.test(line));
  if (first === undefined || !/^[^-*+\d>][^:=]*[:=]/.test(first)) return lines;
  return lines.map((line, index) => (index <= end ? "" : line));
}
