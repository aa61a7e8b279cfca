import type { Grant } from "../api/task.ts";
import { UNKNOWN } from "./command.ts";
import { replaceMarks } from "./processes/marks.ts";

/** `fix` names the setting that would allow the call, where one would. */
export type Denial = { reason: string; fix: string | null; grant?: Grant };

const LONGEST_QUOTE = 200;

/** A denial that one more entry in a setting would lift. */
export function grantable(reason: string, setting: Grant["setting"], entry: string): Denial {
  const isFit = entry.length <= LONGEST_QUOTE && !/\p{Cc}/u.test(entry) && !entry.includes(UNKNOWN);
  if (!isFit) return { reason, fix: null };
  return { reason, fix: `Add ${JSON.stringify(entry)} to ${setting}.`, grant: { setting, entry } };
}

/** A command or a path as a denial shows it: on one line, and short. */
export function quote(text: string): string {
  const line = replaceMarks(text.slice(0, LONGEST_QUOTE), () => "PID")
    .replaceAll(UNKNOWN, "…")
    .replace(/\s+/g, " ")
    .toWellFormed();
  return `\`${line}${text.length > LONGEST_QUOTE ? "…" : ""}\``;
}
