const maxLength = 200;

/** The first line that says something. */
export function headline(text: string): string {
  const [line = ""] = text.trimStart().split("\n", 1);
  return line.length > maxLength ? `${line.slice(0, maxLength)}…` : line.trimEnd();
}
