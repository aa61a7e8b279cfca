import type { Task } from "@shonin/core/api/task";
import { describeMessage } from "@shonin/core/task/steering";
import { summaryHeading } from "@shonin/core/verification/wording";
import { quote } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { short } from "./settings.ts";

/** What the agent said of its work, and of each conflict that it resolved. */
export function summaryLines(task: Task, width: number): string[] {
  const { summary, conflicts } = task;
  const resolutions = conflicts.flatMap(({ onto, paths, commit, resolvedIn, summary: words }) => [
    "",
    yellow(`Resolved conflicts with ${onto}: ${paths.join(", ")}`),
    dim(`  shonin diff ${task.id} --from ${short(commit)} --commit ${short(resolvedIn)}`),
    ...(words && words !== summary ? agentWords(words, width) : []),
  ]);
  return [...resolutions, ...(summary ? ["", ...agentWords(summary, width)] : [])];
}

export function agentWords(text: string, width: number): string[] {
  return [dim(`${summaryHeading}:`), ...quote(text, width)];
}

/** What the reviewer said of the task's commit. */
export function latestRemarks({ comments, commit }: Task): Task["comments"] {
  return comments.filter((comment) => comment.isOpinion && comment.commit === commit);
}

export function commentLines(
  comments: Omit<Task["comments"][number], "id" | "at">[],
  width: number,
): string[] {
  return comments.flatMap(({ path, line, side, commit, code, text, by, isOpinion }) => [
    `  ${path.replaceAll("\n", "\\n")}:${side === "old" ? "-" : ""}${line} ${dim(`· ${by}${isOpinion ? ", a model's opinion" : ""}, on ${short(commit)}`)}`,
    ...quote(`> ${code}\n${text}`, width, "  "),
  ]);
}

/** What people gave the agent besides the prompt: a section each for files, messages and comments. */
export function inputSections(task: Task, width: number): string[][] {
  const files = task.attachments.map(
    ({ name, bytes }) => `  ${name} ${dim(`${Math.ceil(bytes / 1024)} KiB`)}`,
  );
  const messages = task.messages.flatMap((message) => [
    `  ${message.by} ${dim(`· ${describeMessage(message, task)}`)}`,
    ...quote(message.text, width, "  "),
  ]);
  // Those of the latest review stand under the verdict.
  const apart = task.state === "done" ? latestRemarks(task) : [];
  const comments = commentLines(
    task.comments.filter((comment) => !apart.includes(comment)),
    width,
  );
  return Object.entries({ Attachments: files, Messages: messages, Comments: comments }).map(
    ([title, lines]) => (lines.length === 0 ? [] : [bold(title), ...lines]),
  );
}
