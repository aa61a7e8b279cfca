import { dim, render } from "./style.ts";

// Loaded on first use: they take half as long as Node takes to start, and a pipe seldom needs them.
const measuring = (): typeof import("fast-string-width") => require("fast-string-width");
const wrapping = (): typeof import("fast-wrap-ansi") => require("fast-wrap-ansi");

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
  return measuring().default(render(text, false));
}

/** Breaks unstyled text at spaces where it can, and hangs the rest under a list item's text. */
function wrap(line: string, width: number): string[] {
  if (width === Number.POSITIVE_INFINITY) return [line];
  const spaced = line.replaceAll("\t", "    ");
  if (widthOf(spaced) <= width) return [spaced];
  const lead = /^ *(?:(?:[-*]|\d+\.) +)?/.exec(spaced)?.[0].slice(0, 10) ?? "";
  const hang = " ".repeat(lead.length);
  return wrapping()
    .wrapAnsi(spaced.slice(lead.length), width - lead.length, { hard: true })
    .split("\n")
    .map((row, index) => (index === 0 ? lead : hang) + row);
}
