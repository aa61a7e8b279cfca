import type { Task } from "../api/task.ts";

type Landing = { label: string; sentence: string };

/** How a task's merge stands, in the same words for the terminal and the page. */
export function describeMerge({ merge, state }: Pick<Task, "merge" | "state">): Landing | null {
  if (merge === null || state === "cancelled") return null;
  const { status, target, message } = merge;
  if (status === "merged") return { label: "merged", sentence: message || `Merged into ${target}.` };
  if (status === "refused")
    return { label: "not merged", sentence: `Not merged into ${target}:\n${message}` };
  const sentence =
    state === "done" ? `Merging into ${target}.` : `Merges into ${target} once it is done again.`;
  return { label: "merging", sentence };
}

export function canTakeOver({ parked, approval }: Pick<Task, "parked" | "approval">): boolean {
  return parked !== null && approval !== null;
}
