import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { labelWaiting } from "@shonin/core/task/narrate";
import { isHeldUpBy, pendingJobs } from "@shonin/core/task/pending";
import { firstLine } from "@shonin/core/text/clean";
import { columns } from "../terminal/layout.ts";
import { clearStatusLine, showStatusLine } from "../terminal/output.ts";
import { cyan, dim, isFancy } from "../terminal/style.ts";
import { stopwatch } from "../views/time.ts";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 100;

/** Keeps the state, the time and the cost under the progress. Gives the function that stops it. */
export function startStatusLine(
  current: () => { task: Task; activity: string | null },
  interruptHint: string,
): () => void {
  if (!isFancy(process.stderr)) return () => {};
  let frame = 0;
  const timer = setInterval(() => {
    const { task, activity } = current();
    const elapsed = stopwatch(Date.now() - Date.parse(task.createdAt));
    const parts = [activityOf(task), activity, elapsed, describeCost(task), interruptHint].filter(Boolean);
    const text = firstLine(parts.join(" · "), columns(process.stderr) - 3);
    showStatusLine(`${cyan(frames.charAt(frame++ % frames.length))} ${dim(text)}`);
  }, frameMs);
  return () => {
    clearInterval(timer);
    clearStatusLine();
  };
}

function activityOf(task: Task): string {
  if (task.waiting) return labelWaiting(task) ?? "";
  if (task.kind === "question" && task.state === "planning") return "answering";
  if (isHeldUpBy(task, "baseline")) return "waiting for the baseline";
  return (task.state === "done" && pendingJobs(task).join(", ")) || task.state.replace("_", " ");
}
