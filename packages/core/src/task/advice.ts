import type { Lack, Task } from "../api/task.ts";
import type { ParkReason } from "./states.ts";

/** For each reason to park: a heading, and what a person can do about it. No park is a dead end. */
export const parkAdvice: Record<ParkReason, { title: string; next: string }> = {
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
    next: "Mend it and reply, or reply with other settings. The step runs again.",
  },
  agent_error: { title: "The agent stopped with an error", next: "Reply to try again." },
  evidence: { title: "The evidence needs a look", next: "Accept the commit, or reply to send it back." },
  delivery: {
    title: "The branch could not be pushed",
    next: "Mend the repository, and reply to push again.",
  },
  interrupted: { title: "The step was interrupted", next: "Reply to run it again." },
};

const lackMeanings: Record<Lack, string> = {
  cost: "reports no dollars, so the budget is not enforced. The limits on time and attempts still hold.",
  guard:
    "does not take the guard, so `shell`, `allow` and `deny` do not bind it, and nothing refuses `git push`.",
  pictures: "takes no pictures, so it gets only the words about a screenshot.",
};

/** One sentence for each thing that the agent cannot do. */
export function describeLacks({ name, lacks = [] }: Pick<Task["agent"], "name" | "lacks">): string[] {
  return lacks.map((lack) => `${name} ${lackMeanings[lack]}`);
}

export function isBudgetEnforced({ lacks }: Pick<Task["agent"], "lacks">): boolean {
  return !lacks?.includes("cost");
}
