import type { Task } from "@shonin/core/api/task";
import { labelPark, needsAttention } from "@shonin/core/task/advice";
import { describeMerge } from "@shonin/core/task/landing";
import { describeWaiting, labelWaiting } from "@shonin/core/task/narrate";
import { describeVerdict, type Judged } from "@shonin/core/verification/verdict";
import { describeVerification, type Wording } from "@shonin/core/verification/wording";
import { needsCaller } from "../caller.ts";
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
  const merge = describeMerge(task)?.label;
  const isRefused = task.state === "done" && needsAttention(task);
  return [workLabel(task), isRefused ? labelNeed(task, merge) : merge, labelWaiting(task)]
    .filter(Boolean)
    .join(", ");
}

export function waitingLines({ waiting }: Task): string[] {
  return waiting ? [yellow(describeWaiting(waiting))] : [];
}

function workLabel(task: Task): string {
  const { state, parked } = task;
  if (state === "done" && task.kind === "question") return "answered";
  if (state === "done") return `done, ${marked(describeVerdict(task), "label")}`;
  if (state === "cancelled") return dim(state);
  if (state === "awaiting_approval") return yellow("awaiting approval");
  if (parked) return labelNeed(task, labelPark(parked));
  if (task.isPausing) return cyan("pausing");
  return cyan(task.kind === "question" && state === "planning" ? "answering" : state);
}

function labelNeed(task: Task, cause: string = ""): string {
  return needsCaller(task) ? yellow(`needs you: ${cause}`) : `needs someone else: ${cause}`;
}

function marked(wording: Wording, form: "label" | "sentence"): string {
  return (wording.tone === "verified" ? green : yellow)(`${wording.mark} ${wording[form]}`);
}
