import type { Mutant, Mutation } from "../api/checks.ts";
import type { Reply } from "../api/requests.ts";
import type { Task } from "../api/task.ts";
import { plural } from "../text/plural.ts";
import type { Remark } from "./verdict.ts";

export function survivorsOf(mutation: Mutation | null): Mutant[] {
  return mutation?.mutants.filter(({ outcome }) => outcome === "survived") ?? [];
}

/** Null while nothing has been tried. */
export function describeMutation(mutation: Mutation | null): Remark | null {
  const tried = mutation?.mutants.filter(({ outcome }) => outcome !== "not_built").length ?? 0;
  if (tried === 0) return null;
  const missed = survivorsOf(mutation);
  const soFar = mutation?.status === "pending" ? ", so far" : "";
  const score = `The tests notice ${tried - missed.length} of ${plural(tried, "small change")} to the new lines${soFar}.`;
  if (missed.length === 0) return { tone: "fact", text: score };
  const places = [...new Set(missed.map(({ path, line }) => `${path}:${line}`))];
  return { tone: "caution", text: `${score} Missed: ${places.join(", ")}.` };
}

export function describeSurvivor({ mutated }: Mutant): string {
  return `No test fails when this line becomes: ${mutated.trim() || "(nothing)"}`;
}

/** The reply that asks the agent for tests which catch the survivors. Null if there are none. */
export function askForTests({ mutation, commit }: Pick<Task, "mutation" | "commit">): Reply | null {
  const comments = survivorsOf(mutation).map((mutant) => ({
    path: mutant.path,
    line: mutant.line,
    text: describeSurvivor(mutant),
  }));
  if (comments.length === 0 || commit === null) return null;
  const text =
    "Add tests that would fail under each change in these comments. Leave the source as it is, unless that shows a bug. If a change makes no difference in behaviour, say so and write no test for it.";
  return { text, comments, commit };
}
