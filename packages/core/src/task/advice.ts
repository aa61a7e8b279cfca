import type { Lack, Parked, Task } from "../api/task.ts";
import { checksOn } from "../verification/named-checks.ts";
import { hasLostPredecessor } from "./chain.ts";
import { needsPerson, type ParkReason } from "./states.ts";

type Park = Pick<Parked, "reason" | "message">;
type Advice = { title: string; next: string };

/** For each reason to park: a heading, and what a person can do about it. No park is a dead end. */
export const parkAdvice: Record<ParkReason, Advice> = {
  question: { title: "The agent asks", next: "Reply with an answer." },
  blocked: { title: "The agent says that it is blocked", next: "Reply with what it needs, or cancel." },
  stalled: {
    title: "The attempts have stalled",
    next: "Reply with a hint or another test command, or fetch the unverified work.",
  },
  budget: { title: "The budget is spent", next: "Reply with a higher budget to go on." },
  no_change: { title: "Nothing changed", next: "Reply with what is missing, or cancel." },
  setup: {
    title: "Something is not set up",
    next: "Mend it and reply, or reply with other settings. Without words, the step runs again.",
  },
  agent_error: { title: "The agent stopped with an error", next: "Reply to try again." },
  evidence: { title: "The evidence needs a look", next: "Accept the commit, or reply to send it back." },
  delivery: {
    title: "The branch could not be pushed",
    next: "Mend the repository, and reply without words to push again.",
  },
  paused: { title: "Paused", next: "Reply to go on, with or without words." },
  interrupted: { title: "The step was interrupted", next: "Reply without words to run it again." },
};

export function adviseOnPark(park: Park): Advice {
  return hasLostPredecessor(park)
    ? { title: "The task before it was cancelled", next: "Reply to go on without that work, or cancel." }
    : parkAdvice[park.reason];
}

/** The reason in a few words. */
export function labelPark(park: Park): string {
  return hasLostPredecessor(park) ? "earlier task cancelled" : park.reason.replace("_", " ");
}

/** A refused merge leaves its task done, and still needs someone. */
export function needsAttention({ state, merge }: Pick<Task, "state" | "merge">): boolean {
  return needsPerson(state) || (state === "done" && merge?.status === "refused");
}

/** The one line of a park that a person needs in order to answer it. An agent leads up to its point. */
export function gistOfPark({ parked, testRuns, checks, commit, failureReport }: Task): string | null {
  if (!parked) return null;
  const lines = parked.message.split("\n").flatMap((line) => line.trim() || []);
  if (parked.reason === "question") return lines.findLast((line) => /[?？]/.test(line)) ?? lines.at(-1) ?? "";
  if (parked.reason === "blocked") return lines.at(-1) ?? "";
  const failedChecks = checksOn(checks, commit).flatMap(({ name, status }) =>
    status === "failed" ? `the ${name} check` : [],
  );
  const failing = !failureReport
    ? []
    : failedChecks.length > 0
      ? failedChecks
      : (testRuns.at(-1)?.failedTests ?? []);
  const more = failing.length > 3 ? `, and ${failing.length - 3} more` : "";
  return failing.length > 0 ? `Still failing: ${failing.slice(0, 3).join(", ")}${more}` : (lines[0] ?? "");
}

/** What accepting the findings leads to. */
export function describeAccepting({ merge }: Pick<Task, "merge">): string {
  return merge?.status === "pending"
    ? `Delivers the commit, and merges it into ${merge.target}.`
    : "Delivers the commit to the task's branch.";
}

const lackMeanings: Record<Lack, string> = {
  cost: "reports no dollars, so `budgetTokens` takes the place of `budgetUsd`, over the tokens that it reports.",
  guard:
    "does not take the guard, so `shell`, `allow` and `deny` do not bind it, and nothing refuses `git push`.",
  pictures: "takes no pictures, so it gets only the words about a screenshot.",
};

/** One sentence for each thing that the agent cannot do. */
export function describeLacks({ name, lacks = [] }: Pick<Task["agent"], "name" | "lacks">): string[] {
  return lacks.map((lack) => `${name} ${lackMeanings[lack]}`);
}
