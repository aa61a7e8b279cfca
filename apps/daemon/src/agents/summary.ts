const LONGEST_SUMMARY = 200;

/** One short line, for a tool call in the transcript. */
export function summaryOf(text: string): string {
  const line = text.slice(0, LONGEST_SUMMARY).replace(/\s+/g, " ").trim().toWellFormed();
  return text.length > LONGEST_SUMMARY ? `${line}…` : line;
}
