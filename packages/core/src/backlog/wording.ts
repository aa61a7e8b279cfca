import type { BacklogItem } from "../api/backlog.ts";

/** A box is ticked on the branch only by the merge, so work that is done and not merged is counted beside it. */
export function describeProgress(items: BacklogItem[]): string {
  const tasks = items.flatMap(({ task }) => task ?? []);
  const done = tasks.filter(({ state }) => state === "done");
  const verified = done.filter(({ verification }) => verification?.kind === "server").length;
  const counts = {
    "verified and not merged": verified,
    "done and not verified": done.length - verified,
    unfinished: tasks.length - done.length,
  };
  return [
    `${items.filter(({ status }) => status === "done").length} of ${items.length} ticked`,
    ...Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : [])),
  ].join(" · ");
}

const markup =
  /`([^`]{1,200})`|\[([^[\]]{1,200})\]\([^()\s]{0,500}\)|(?<![\w*/])(\*\*?|__?)(?=[^\s*_/])(.{1,200}?)(?<=[^\s*_/])\3(?![\w*/])/g;

/** For where Markdown cannot be drawn. Code keeps its backticks, and all that is between them. */
export function withoutMarkup(text: string): string {
  return text.replace(
    markup,
    (whole, _code, link?: string, _mark?: string, stressed?: string) => link ?? stressed ?? whole,
  );
}
