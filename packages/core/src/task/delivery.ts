import type { Change } from "../api/events.ts";
import { hasNoNewFailure } from "../verification/known-failures.ts";
import { type Decision, Refusal, type TakenIn } from "./commands.ts";
import { applyUpdate, type TaskRecord, type Update } from "./record.ts";
import { presentResults } from "./results.ts";

/** Keeps what a done task had when its verdict was voided, so that cancelling what follows does not lose it. */
export function rememberDelivery(before: TaskRecord, after: TaskRecord, event: Change): Update {
  const { state, branch, commit, commitMessage, verification, machine } = before;
  // That verdict cannot be gone back to once the server has seen its files fail.
  const kept = before.earlierDelivery?.verification;
  const isRefuted =
    event.type === "tests_finished" &&
    event.failure !== null &&
    !hasNoNewFailure(event.run) &&
    kept !== undefined &&
    "command" in kept &&
    event.run.outcome !== "not_started" &&
    machine.snapshot?.tree === machine.whenDone?.machine?.snapshot?.tree &&
    event.run.command === kept.command;
  if (after.verification !== null || isRefuted) return { earlierDelivery: null, machine: { whenDone: null } };
  if (state !== "done" || branch === null || commit === null || verification === null) return {};

  const { base, settings, sources, leftOut } = before;
  const { snapshot, parents, settingsCommit, branches, notes, conflicts } = machine;
  const { round, baseRound, acceptances, summary, resolutions } = machine;
  const whenDone = {
    ...{ base, settings, sources, leftOut },
    machine: {
      ...{ snapshot, parents, settingsCommit, branches, notes, conflicts },
      ...{ round, baseRound, acceptances, summary, resolutions },
    },
  };
  return { earlierDelivery: { branch, commit, commitMessage, verification }, machine: { whenDone } };
}

/** The task as it would be with its earlier delivery restored, and the event that does so. */
export function withDelivery(task: TaskRecord, by: string): [TaskRecord, Change[]] {
  if (task.state !== "cancelled" || task.earlierDelivery === null) return [task, []];
  const restored = applyUpdate(task, restoreDelivery(task));
  return [applyUpdate(restored, presentResults(restored)), [{ type: "delivery_restored", by }]];
}

export function decideDelivery(
  given: TaskRecord,
  decision: Extract<Decision, { type: "take_in" | "sign" | "open_pull_request" }>,
): Change[] {
  const { by } = decision;
  const [task, restoring] = withDelivery(given, by);
  if (task.state !== "done")
    throw new Refusal(`Task ${task.id} has nothing delivered: its state is ${task.state}, not done.`);
  switch (decision.type) {
    case "take_in":
      return [...restoring, ...takeIn(task, decision)];
    case "sign":
      requireCommit(task, decision.signed.tested);
      return [...restoring, { type: "commit_signed", ...decision.signed, by }];
    case "open_pull_request": {
      const { url, branch, commit } = decision;
      requireCommit(task, commit === task.signed?.commit ? task.signed.tested : commit);
      const isKnown = task.pullRequest?.url === url && task.pullRequest.commit === commit;
      return isKnown ? restoring : [...restoring, { type: "pull_request_opened", url, branch, commit, by }];
    }
  }
}

export function takeIn(
  task: TaskRecord,
  { takenIn, by }: { takenIn?: TakenIn | null; by: string },
): Change[] {
  if (!takenIn || task.state !== "done" || task.merge?.status === "merged") return [];
  requireCommit(task, takenIn.from);
  return [{ ...takenIn.change, by }];
}

export function onBranch(
  { machine: { branches } }: TaskRecord,
  branch: string | null,
  commit: string,
): Record<string, string[]> {
  return branch === null
    ? branches
    : { ...branches, [branch]: [...new Set([...(branches[branch] ?? []), commit])] };
}

export function restoreDelivery({
  earlierDelivery,
  messages,
  machine: { whenDone, restores },
}: TaskRecord): Update {
  // The conversation and the agent's folder hold the work that was cancelled.
  const afresh = { conversation: null, restores: restores + 1, lastFailure: null, isTakenOver: false };
  return {
    ...whenDone,
    ...earlierDelivery,
    state: "done",
    // One that was never read went with the cancel.
    messages: messages.filter(({ status }) => status === "read"),
    machine: { ...whenDone?.machine, ...afresh },
  };
}

function requireCommit({ id, commit }: TaskRecord, named: string): void {
  if (named !== commit)
    throw new Refusal(`Task ${id} has moved on to commit ${commit}. Try again with that one.`);
}
