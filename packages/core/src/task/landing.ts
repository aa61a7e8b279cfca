import type { Task } from "../api/task.ts";
import { describeVerification } from "../verification/wording.ts";

type MergeWording = { label: string; sentence: string };

/** How a task's merge stands, in the same words for the terminal and the page. */
export function describeMerge({
  merge,
  state,
  recheck,
}: Pick<Task, "merge" | "state" | "recheck">): MergeWording | null {
  if (merge === null || state === "cancelled") return null;
  const { status, target, message } = merge;
  if (status === "merged") return { label: "merged", sentence: message || `Merged into ${target}.` };
  if (status === "refused")
    return { label: "not merged", sentence: `Not merged into ${target}:\n${message}` };
  const awaited =
    state !== "done" ? "it is done again" : recheck?.status === "pending" && "its recheck has held";
  return {
    label: "merging",
    sentence: awaited ? `Merges into ${target} once ${awaited}.` : `Merging into ${target}.`,
  };
}

export const refusedByHook = "The new message did not get past the commit-msg hook.";

/** The message of a refused merge, for the next try, unless it was the reason. */
export function messageToKeep({ merge }: Pick<Task, "merge">): string | undefined {
  return merge?.message.startsWith(refusedByHook) ? undefined : (merge?.commitMessage ?? undefined);
}

/** What a merge or a pull request would take: a done task's commit, or the one that a cancelled task had before. */
export function deliveryOf(task: Task): Task["earlierDelivery"] {
  const { state, branch, commit, commitMessage, verification } = task;
  if (state === "cancelled") return task.earlierDelivery;
  return state === "done" && branch !== null && commit !== null && verification
    ? { branch, commit, commitMessage, verification }
    : null;
}

export function describeEarlierDelivery({ state, earlierDelivery }: Task): string | null {
  if (state !== "cancelled" || earlierDelivery === null) return null;
  const { branch, commit, verification } = earlierDelivery;
  return `The further work was cancelled. The earlier commit ${commit.slice(0, 7)} (${describeVerification(verification).label}) was delivered to ${branch}, and can still be merged.`;
}

export function canTakeOver({ parked, approval }: Pick<Task, "parked" | "approval">): boolean {
  return parked !== null && approval !== null;
}
