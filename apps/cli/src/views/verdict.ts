import type { Task } from "@shonin/core/api/task";
import { describeMerge } from "@shonin/core/task/landing";
import { describeVerdict, type Judged } from "@shonin/core/verification/verdict";
import { describeVerification, type Wording } from "@shonin/core/verification/wording";
import { cyan, dim, green, yellow } from "../terminal/style.ts";

/** The verdict in a sentence, and every note on it. */
export function verdictLines(task: Judged): string[] {
  const { notes, ...wording } = describeVerdict(task);
  return [
    marked(wording, "sentence"),
    ...notes.map(({ tone, text }) => (tone === "caution" ? yellow(`! ${text}`) : `  ${text}`)),
  ];
}

/** For a snapshot that was not delivered. */
export function unverified(form: "label" | "sentence"): string {
  return marked(describeVerification(null), form);
}

export function stateLabel(task: Task): string {
  const merge = describeMerge(task);
  return merge ? `${workLabel(task)}, ${merge.label}` : workLabel(task);
}

function workLabel(task: Task): string {
  const { state, parked, waiting } = task;
  if (state === "done") return `done, ${marked(describeVerdict(task), "label")}`;
  if (state === "cancelled") return dim(state);
  if (state === "awaiting_approval") return yellow("awaiting approval");
  if (parked) return yellow(`needs you: ${parked.reason.replace("_", " ")}`);
  return cyan(waiting ? `${state}, waiting` : state);
}

function marked(wording: Wording, form: "label" | "sentence"): string {
  return (wording.tone === "verified" ? green : yellow)(`${wording.mark} ${wording[form]}`);
}
