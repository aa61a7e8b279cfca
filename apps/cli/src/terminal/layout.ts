import { dim, render } from "./style.ts";

/** The terminal's width. Without one, nothing is wrapped. */
export function columns(stream: NodeJS.WriteStream): number {
  return (stream.isTTY && stream.columns) || Number.POSITIVE_INFINITY;
}

/** Rows with their cells lined up. */
export function table(rows: string[][], indent: string = ""): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, index: number): string =>
    cell + " ".repeat((widths[index] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd());
}

/** Someone else's text, behind a bar on every line, so that none of it can pass for shonin's own. */
export function quote(text: string, width: number, indent: string = ""): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .flatMap((line) => wrap(render(line, false), Math.max(20, width - indent.length - 2)))
    .map((line) => `${indent}${dim("│")} ${line}`.trimEnd());
}

/** A label, and unstyled text that is wrapped beside it. */
export function hanging(label: string, text: string, width: number): string[] {
  const indent = " ".repeat(widthOf(label));
  return text
    .split(/\r?\n/)
    .flatMap((line) => wrap(line, Math.max(20, width - indent.length)))
    .map((line, index) => (index === 0 ? label : indent) + line);
}

export function widthOf(text: string): number {
  const shown = render(text, false);
  const wide = shown.match(/[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu);
  return [...shown].length + (wide?.length ?? 0);
}

/** Breaks unstyled text at spaces where it can, and hangs the rest under a list item's text. */
function wrap(line: string, width: number): string[] {
  const spaced = line.replaceAll("\t", "    ");
  if (widthOf(spaced) <= width) return [width === Number.POSITIVE_INFINITY ? line : spaced];
  const hang = " ".repeat(Math.min(/^\s*(?:(?:[-*]|\d+\.) +)?/.exec(spaced)?.[0].length ?? 0, 10));
  const lines: string[] = [];
  let current = "";
  for (const word of spaced.match(new RegExp(` {1,10}|[^ ]{1,${width - hang.length}}`, "gu")) ?? []) {
    if (widthOf(current + word) <= width) current += word;
    else {
      lines.push(current.trimEnd());
      current = hang + word.trimStart();
    }
  }
  return [...lines, current];
}
