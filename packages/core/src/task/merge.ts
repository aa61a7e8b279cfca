import type { Change } from "../api/events.ts";
import type { Merge } from "../api/merge.ts";
import { plural } from "../text/plural.ts";
import { type Decision, Refusal } from "./commands.ts";
import { withDelivery } from "./delivery.ts";
import type { TaskRecord } from "./record.ts";
import { resultOf } from "./results.ts";

type Allowed = Pick<Merge, "allowSelfChecked" | "allowKnownFailures">;

export function decideMerge(given: TaskRecord, decision: Extract<Decision, { type: "merge" }>): Change[] {
  const { by, into, commitMessage = null } = decision;
  const [task, restoring] = withDelivery(given, by);
  const { id, state, merge, base, recheck } = task;
  if (merge && merge.status !== "refused") {
    const isSame =
      (into ?? merge.target) === merge.target &&
      (commitMessage ?? merge.commitMessage) === merge.commitMessage;
    if (isSame) return [];
    throw new Refusal(`Task ${id} has a merge into ${merge.target} already, which is ${merge.status}.`);
  }
  if (state !== "done") throw new Refusal(`Task ${id} cannot be merged: its state is ${state}, not done.`);
  if (decision.commit !== undefined && !task.commit?.startsWith(decision.commit))
    throw new Refusal(
      `Task ${id} is at commit ${task.commit}, not ${decision.commit}. Look at that one, and merge again.`,
    );
  const { allowSelfChecked = false, allowKnownFailures = false, mustBeSigned = false } = decision;
  const allowed = { allowSelfChecked, allowKnownFailures };
  // A recheck that is running may yet clear the last one, and the merge waits for it.
  const obstacle = recheck?.status === "pending" ? whyNotAllowed(task, allowed) : whyNotLand(task, allowed);
  if (obstacle) throw new Refusal(obstacle);
  const target = into ?? base.ref;
  return [...restoring, { type: "merge_requested", target, ...allowed, commitMessage, mustBeSigned, by }];
}

/** Asked again just before landing, since a reply can have changed how the work was checked. */
export function whyNotLand(task: TaskRecord, allowed: Allowed): string | null {
  if (!resultOf(task, "recheck")?.detail.isBroken) return whyNotAllowed(task, allowed);
  return `Task ${task.id} failed its recheck. Recheck it again, or reply to have it mended.`;
}

function whyNotAllowed({ id, verification }: TaskRecord, allowed: Allowed): string | null {
  if (verification?.kind === "server") return null;
  if (verification?.kind === "no_new_failures") {
    if (allowed.allowKnownFailures) return null;
    return `Task ${id} has ${plural(verification.knownFailures.length, "known failure")}. To merge it all the same, pass --allow-known-failures (allowKnownFailures in the API).`;
  }
  if (allowed.allowSelfChecked) return null;
  return `The server ran no tests on task ${id}. To merge it all the same, pass --allow-self-checked (allowSelfChecked in the API).`;
}

/** Whoever asked for a merge did not ask for what another person now tells the agent to do. */
export function mergeAfterReply(
  { merge }: TaskRecord,
  { by, text }: { by: string; text: string | null },
): Merge | null {
  if (merge?.status !== "pending") return null;
  if (text === null || by === merge.by) return merge;
  const message = `${by} has since written to the agent, so the merge must be asked for again.`;
  return { ...merge, status: "refused", message };
}
