import { inert } from "../text/clean.ts";

const plainWord = /^(?!\W*(?:www\.|gh-\d))[("']*[\p{L}\p{N}]+(?:[-_.'][\p{L}\p{N}]+)*[)"'.,;:?!]*$/iu;

/**
 * Outside text as Markdown prose, on one line. A word that could mean more becomes code:
 * a backslash would stop emphasis, but not a forge from linking a mention, an issue or an address.
 */
export function prose(text: string): string {
  return inert(text)
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (plainWord.test(word) ? word : codeBeforeStop(word)))
    .join(" ");
}

function codeBeforeStop(word: string): string {
  return /\w[.,]$/.test(word) ? code(word.slice(0, -1)) + word.slice(-1) : code(word);
}

/** Not for a table's cell, which a "|" would end. */
export function code(text: string): string {
  const line = inert(text).replaceAll("\n", "\\n") || " ";
  const ticks = ticksAround(line, 1);
  const pad = line.includes("`") ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

/** In a table "\\|" is a bar, even in code. A backslash of the text's own must not pair with that one. */
export function cell(text: string): string {
  return code(text).replace(/(\\?)\|/g, (_bar, backslash: string) => `${backslash && "\\ "}\\|`);
}

export function codeBlock(text: string, language: string): string {
  const body = inert(text).trimEnd();
  const ticks = ticksAround(body, 3);
  return `${ticks}${language}\n${body}\n${ticks}`;
}

function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
