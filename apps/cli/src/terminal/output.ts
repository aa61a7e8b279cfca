import { pipeline } from "node:stream/promises";
import { inert } from "@shonin/core/text/clean";
import { columns, hanging, table, widthOf } from "./layout.ts";
import { dim, isFancy, render, yellow } from "./style.ts";

type InputLine = { before: string; after: string };

let hasStatusLine = false;
let inputLine: InputLine | null = null;

/** A result, on stdout. */
export function print(...lines: string[]): void {
  write(process.stdout, lines);
}

/** A table in a terminal. A pipe gets the rows alone, with tabs between their cells. */
export function printRows(headings: string[], rows: string[][]): void {
  print(...(process.stdout.isTTY ? table([headings.map(dim), ...rows]) : rows.map((row) => row.join("\t"))));
}

/** A message, on stderr. */
export function say(...lines: string[]): void {
  write(process.stderr, lines);
}

export function warn(text: string): void {
  say(...hanging(`${yellow("!")} `, text, columns(process.stderr)));
}

/** The escapes change no value, and keep a terminal from acting on one. */
export function printJson(value: unknown, indent: number = 2): void {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(value, null, indent).replace(/[^\n -~]/gu, (character) =>
    inert(character) === character ? character : character.split("").map(escapeUnit).join(""),
  );
  print(json);
}

/** Byte for byte, for a pipe or a file. */
export async function printBody(response: Response): Promise<void> {
  if (response.body) await pipeline(response.body, process.stdout, { end: false });
}

/** A line on stderr that whatever is written next replaces. It must fit the terminal. */
export function showStatusLine(text: string): void {
  if (inputLine) return;
  process.stderr.write(`\r${render(text, true)}\x1b[K`);
  hasStatusLine = true;
}

/** What is being typed, on each side of the cursor. It takes the status line's place, and stays under the output. */
export function showInputLine(line: InputLine | null): void {
  if (inputLine && !line) clearStatusLine();
  inputLine = line;
  if (!line) return;
  const back = "\b".repeat(widthOf(line.after));
  process.stderr.write(`\r${render(line.before + line.after, isFancy(process.stderr))}\x1b[K${back}`);
  hasStatusLine = true;
}

export function clearStatusLine(): void {
  if (hasStatusLine) process.stderr.write("\r\x1b[K");
  hasStatusLine = false;
}

function write(stream: NodeJS.WriteStream, lines: string[]): void {
  if (lines.length === 0) return;
  clearStatusLine();
  stream.write(`${render(lines.join("\n"), isFancy(stream))}\n`);
  showInputLine(inputLine);
}
