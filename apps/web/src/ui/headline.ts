import { firstLine, inert } from "@shonin/core/text/clean";

/** The first line that says something, safe to show. */
export function headline(text: string, maxLength: number = 200): string {
  return inert(firstLine(text, maxLength));
}
