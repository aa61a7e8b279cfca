// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these characters are the subject.

/** Postgres refuses NUL, and a lone surrogate is not text. Both become U+FFFD, in every string and key. */
export function wellFormed<Value>(value: Value): Value {
  if (typeof value === "string") return value.toWellFormed().replaceAll("\0", "\ufffd") as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(wellFormed)) as Value;
}

/** Removes the colours and cursor moves that tools print. For reading output; `inert` is for showing it. */
export function stripColours(text: string): string {
  return text.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, "");
}

/** Spells out whatever could move a cursor or reorder text, so that nothing can hide a line from its reader. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(
      /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu,
      (character) => {
        const code = character.codePointAt(0) ?? 0;
        return code <= 0xff ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
      },
    );
}

/** The first non-blank line, at most `maxLength` characters long. */
export function firstLine(text: string, maxLength: number): string {
  const characters = [...(/\S.*/.exec(text)?.[0] ?? "").trimEnd().slice(0, maxLength * 2 + 2)];
  return characters.length <= maxLength
    ? characters.join("")
    : `${characters.slice(0, maxLength - 1).join("")}…`;
}
