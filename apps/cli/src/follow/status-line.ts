import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { firstLine } from "@shonin/core/text/clean";
import { columns } from "../terminal/layout.ts";
import { clearStatusLine, showStatusLine } from "../terminal/output.ts";
import { cyan, dim, isFancy } from "../terminal/style.ts";
import { stopwatch } from "../views/time.ts";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 100;

/** Keeps the state, the time and the cost under the progress. Gives the function that stops it. */
export function startStatusLine(current: () => Task, interruptHint: string): () => void {
  if (!isFancy(process.stderr)) return () => {};
  let frame = 0;
  const timer = setInterval(() => {
    const task = current();
    const elapsed = stopwatch(Date.now() - Date.parse(task.createdAt));
    const parts = [activityOf(task), elapsed, describeCost(task), interruptHint];
    const text = firstLine(parts.join(" · "), columns(process.stderr) - 3);
    showStatusLine(`${cyan(frames.charAt(frame++ % frames.length))} ${dim(text)}`);
  }, frameMs);
  return () => {
    clearInterval(timer);
    clearStatusLine();
  };
}

function activityOf({ state, baseline }: Task): string {
  const awaitsBaseline = state === "implementing" && baseline?.status === "pending";
  return awaitsBaseline ? "waiting for the baseline" : state.replace("_", " ");
}
