import { inert } from "../text/clean.ts";
import { hideLocalPaths } from "./receipt-privacy.ts";

const plainWord = /^(?!\W*(?:www\.|gh-\d))[("']*[\p{L}\p{N}]+(?:[-_.'][\p{L}\p{N}]+)*[)"'.,;:?!]*$/iu;

/**
 * Outside text as Markdown prose, on one line. A word that could mean more becomes code:
 * a backslash would stop emphasis, but not a forge from linking a mention, an issue or an address.
 */
export function prose(text: string): string {
  return shown(text)
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (plainWord.test(word) ? word : code(word)))
    .join(" ");
}

/** Not for a table's cell, which a "|" would end. */
export function code(text: string): string {
  const line = shown(text).replaceAll("\n", "\\n") || " ";
  const ticks = ticksAround(line, 1);
  const pad = line.includes("`") ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

export function codeBlock(text: string, language: string): string {
  const body = shown(text).trimEnd();
  const ticks = ticksAround(body, 3);
  return `${ticks}${language}\n${body}\n${ticks}`;
}

function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function shown(text: string): string {
  return inert(hideLocalPaths(text));
}
