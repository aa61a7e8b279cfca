import { UNKNOWN } from "./command.ts";
import { replaceMarks } from "./processes/marks.ts";

/** `fix` names the setting that would allow the call, where one would. */
export type Denial = { reason: string; fix: string | null };

const LONGEST_QUOTE = 200;

/** A command or a path as a denial shows it: on one line, and short. */
export function quote(text: string): string {
  const line = replaceMarks(text.slice(0, LONGEST_QUOTE), () => "PID")
    .replaceAll(UNKNOWN, "…")
    .replace(/\s+/g, " ")
    .toWellFormed();
  return `\`${line}${text.length > LONGEST_QUOTE ? "…" : ""}\``;
}
