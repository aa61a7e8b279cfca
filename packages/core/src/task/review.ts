import type { Review } from "../api/checks.ts";
import type { Change } from "../api/events.ts";
import type { Settings } from "../project/settings.ts";
import { plural } from "../text/plural.ts";
import type { Remark } from "../verification/verdict.ts";
import { isBudgetSpent } from "./budget.ts";
import type { JobResult } from "./commands.ts";
import type { TaskRecord } from "./record.ts";

/** A rebase or a rewind brings nothing that the agent has newly written. */
export function wantsReview({ settings, attempts, machine }: TaskRecord): boolean {
  return settings.review !== false && machine.reviewedAttempt < attempts;
}

/** The task's settings, with the reviewer in the author's place. Another agent has its own account and model. */
export function reviewerSettings(settings: Settings): Settings {
  const chosen = typeof settings.review === "object" ? settings.review : {};
  const isOther = chosen.agent !== undefined && chosen.agent !== settings.agent;
  return { ...settings, ...(isOther && { account: null, model: null, effort: null }), ...chosen };
}

export function nameReviewer(settings: Settings): string {
  const { agent, model } = reviewerSettings(settings);
  return model === null ? agent : `${agent} (${model})`;
}

/** Remarks go back to the author once. The verdict is no part of this: a changed commit is tested afresh. */
export function decideAfterReview(
  task: TaskRecord,
  { comments, problem }: Omit<Extract<JobResult, { type: "finish_review" }>, "type">,
): Change[] {
  const { machine, settings } = task;
  const review: Review = {
    status: problem === null ? "finished" : "unable",
    commit: task.commit ?? "",
    reviewer: nameReviewer(settings),
    remarks: comments.length,
    problem,
  };
  const canGoBack =
    !machine.hasAnsweredReview && machine.spent.attempts < settings.maxAttempts && !isBudgetSpent(task);
  const reviewed: Change = { type: "reviewed", review, comments };
  return comments.length > 0 && canGoBack ? [reviewed, { type: "review_handed_back" }] : [reviewed];
}

/** A review without remarks is no evidence, so nothing is said of it. */
export function describeReview(review: Review | null): Remark | null {
  if (review?.problem)
    return { tone: "caution", text: `There is no review. ${review.problem.split("\n")[0]}` };
  if (!review?.remarks) return null;
  const text = `${review.reviewer} made ${plural(review.remarks, "remark")} on ${review.commit.slice(0, 7)}. That is a model's opinion, and no part of the verdict.`;
  return { tone: "caution", text };
}
