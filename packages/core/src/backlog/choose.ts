import type { BacklogItem, StartBacklog } from "../api/backlog.ts";
import { maxChainLength } from "./limits.ts";

type Choosable = Pick<BacklogItem, "file" | "line" | "text" | "status"> & { task: { id: string } | null };

export type Choice<Item> = { chosen: Item[] } | { error: string };

/** The items that a request starts, in order. `place` names the file or folder. */
export function chooseItems<Item extends Choosable>(
  items: Item[],
  place: string,
  { line, text, all }: Pick<StartBacklog, "line" | "text" | "all">,
): Choice<Item> {
  if (line !== undefined) {
    const error = whyNotLine(items, `${place}:${line}`, line, text);
    if (error !== null) return { error };
  }
  const free = items.filter((item) => isFree(item) && item.line >= (line ?? 0));
  if (free.length === 0) return { error: describeNoneFree(items, place) };
  if (all && free.length > maxChainLength)
    return { error: `${place} has ${free.length} open items; a chain takes ${maxChainLength}. Split it.` };
  return { chosen: all ? free : free.slice(0, 1) };
}

export function isFree({ status, task }: Choosable): boolean {
  return status === "open" && task === null;
}

function whyNotLine(items: Choosable[], where: string, line: number, text?: string): string | null {
  const item = items.find((each) => each.line === line);
  if (!item) return `No item starts at ${where}, as it is committed. List the backlog to see the lines.`;
  if (text !== undefined && text !== item.text)
    return `${where} has changed, and now reads "${item.text}". List the backlog again.`;
  if (item.status === "done") return `${where} is ticked. To run it again, clear its box and commit.`;
  if (item.status === "self_checked")
    return `${where} is self-checked. To run it again, remove "(self-checked)" and commit.`;
  return item.task && `${where} already has task ${item.task.id}. Merge that, reply to it or cancel it.`;
}

function describeNoneFree(items: Choosable[], place: string): string {
  if (items.length === 0) return `${place} has no item. Write one as "- [ ] what to do", and commit it.`;
  const held = items.filter(({ task }) => task !== null).length;
  return held === 0
    ? `${place} has no open item left.`
    : `Every open item of ${place} already has a task. List the backlog to see them.`;
}
