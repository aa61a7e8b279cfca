import type { SnapshotRef } from "../api/collaboration.ts";
import type { Task } from "../api/task.ts";
import { checksOn } from "../verification/named-checks.ts";
import { maySayPassed, shownRuns } from "../verification/read.ts";
import { describeCounts, describeOutcome } from "../verification/verdict.ts";

export type Attempt = SnapshotRef & {
  title: string;
  /** How its latest test run ended. That is no verdict: only the task has one. */
  result: string;
  hasFailed: boolean;
  isCurrent: boolean;
};

const titles = { agent: "Unfinished turn", rebase: "Rebase", branch: "A person's commits" };

/** A task's snapshots, oldest first, in the same words for the terminal and the page. */
export function listAttempts(task: Task): Attempt[] {
  const runs = shownRuns(task, task.testRuns);
  const mayPass = maySayPassed(task);
  return task.snapshots.map((snapshot) => {
    const run = runs.findLast(({ commit }) => commit === snapshot.commit);
    const counts = run?.counts ? ` (${describeCounts(run, mayPass)})` : "";
    const failed = checksOn(task.checks, snapshot.commit).flatMap(({ name, status }) =>
      status === "failed" ? `; ${name} failed` : [],
    );
    return {
      ...snapshot,
      title: snapshot.attempt === null ? titles[snapshot.origin] : `Attempt ${snapshot.attempt}`,
      result: run ? `tests: ${describeOutcome(run, mayPass)}${counts}${failed.join("")}` : "no test result",
      hasFailed: failed.length > 0 || (run !== undefined && run.outcome !== "passed" && !run.knownFailures),
      isCurrent: snapshot.commit === task.commit,
    };
  });
}

/** Null if the task can go back to that snapshot now. */
export function whyNotRewind({ id, state, merge, snapshots, ...task }: Task, commit: string): string | null {
  if (state === "cancelled")
    return `Task ${id} is cancelled. \`shonin checkout\` still fetches its snapshots.`;
  if (state !== "needs_human" && state !== "done") return `Task ${id} is at work. Pause it first.`;
  if (state === "done" && merge && merge.status !== "refused")
    return `Task ${id} is on its way into ${merge.target}, or there already. Start a new task.`;
  if (commit === task.commit) return `Task ${id} is at ${commit.slice(0, 7)} already. Reply to it instead.`;
  const later = snapshots.slice(snapshots.findIndex((each) => each.commit === commit) + 1);
  if (!later.some(({ origin }) => origin === "branch")) return null;
  return `A person has committed to the branch of task ${id} since ${commit.slice(0, 7)}, and going back would drop that. Reset the branch instead.`;
}
