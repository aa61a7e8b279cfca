import type { Task } from "../api/task.ts";
import { cutMiddle } from "../text/cut.ts";
import { showsTestRuns } from "../verification/read.ts";
import type { Machine, TaskRecord } from "./record.ts";

const maxBytes = 8 * 1024;

/** The agent's final message, without the commit message in it. */
export function summaryIn(answer: string): string {
  const start = answer.lastIndexOf("<commit_message>");
  const end = answer.indexOf("</commit_message>", start);
  const parts =
    start === -1 || end === -1
      ? [answer]
      : [answer.slice(0, start), answer.slice(end + "</commit_message>".length)];
  return cutMiddle(
    parts
      .map((part) => part.trim())
      .filter(Boolean)
      .join("\n\n"),
    maxBytes,
  );
}

/** Where the server ran no tests, the agent's "all tests pass" would be the only word on that, so it is left out. */
export function presentSummary(task: TaskRecord): Pick<Task, "summary" | "conflicts"> {
  const shown = (text: string | null): string | null => (showsTestRuns(task) && text) || null;
  const { summary, resolutions } = task.machine;
  return {
    summary: shown(summary),
    conflicts: resolutions.flatMap(({ resolvedIn, ...conflict }) =>
      resolvedIn === null ? [] : { ...conflict, resolvedIn, summary: shown(conflict.summary) },
    ),
  };
}

/** The resolutions, with this said of the one that is still open. */
export function withOpenConflict(
  { resolutions }: Machine,
  more: { summary: string } | { resolvedIn: string | null },
): Pick<Machine, "resolutions"> {
  return { resolutions: resolutions.map((each) => (each.resolvedIn === null ? { ...each, ...more } : each)) };
}
