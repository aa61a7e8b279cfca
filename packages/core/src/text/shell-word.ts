/** Quoted, so that a POSIX shell reads it as one word and expands nothing. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For a person to read, so only a word that needs it is quoted. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w./:@+-]+$/.test(word) ? word : shellWord(word))).join(" ");
}
