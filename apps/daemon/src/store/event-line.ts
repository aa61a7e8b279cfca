import { wellFormed } from "@shonin/core/text/clean";

/** Some readers of JSON Lines also split on these three characters, which JSON lets stand. */
export function toLine(event: object): string {
  return JSON.stringify(event).replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Walking an event costs more than searching its JSON for a NUL or a lone surrogate. */
export function toWellFormedLine(event: object): string {
  const line = toLine(event);
  return /\\u(0000|d[89a-f])/.test(line) ? toLine(wellFormed(event)) : line;
}
