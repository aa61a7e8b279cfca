import type { Preview } from "@shonin/core/api/preview";
import type { Task } from "@shonin/core/api/task";
import { plural } from "@shonin/core/text/plural";
import { describeChange, findingsIn } from "@shonin/core/verification/shots";
import { quote, table } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
import { short } from "./settings.ts";

/** The server's latest look. What it found is among the task's findings. */
export function previewLines({ preview, commit }: Task, width: number): string[] {
  if (!preview) return [];
  const age = preview.commit === commit ? "" : ", which is not the latest snapshot";
  const title = `${bold("Screenshots")} ${dim(`of ${short(preview.commit)}${age}`)}`;
  if (preview.problem !== null) return [title, yellow("  Nothing was looked at.")];
  return [title, ...shotLines(preview, width)];
}

export function shotLines(preview: Preview, width: number): string[] {
  const { shots, baseProblem } = preview;
  const rows = shots.map((shot) => {
    const { length } = findingsIn(preview, shot);
    const found = length > 0 ? yellow(plural(length, "finding")) : "no new finding";
    return [shot.path, shot.viewport, found, dim(describeChange(shot))];
  });
  if (baseProblem === null) return table(rows, "  ");
  return [
    ...table(rows, "  "),
    yellow("  The base was not looked at, so a finding may be older than this change."),
    ...quote(baseProblem, width, "  "),
  ];
}
