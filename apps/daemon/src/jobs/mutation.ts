import type { JobResult } from "@shonin/core/task/commands";
import { verdictRun } from "@shonin/core/verification/read";
import { tryMutants } from "../checks/mutation.ts";
import type { JobContext } from "./job.ts";

const outcomes = {
  noticed: "The tests notice",
  survived: "No test notices",
  not_built: "This does not build:",
};

/** Each mutant is stored as it ends, so that giving way to another job loses only one. */
export async function mutate(context: JobContext): Promise<JobResult> {
  const { baseline, mutation } = context.task;
  const verified = verdictRun(context.task);
  if (!verified) throw new Error("The task has no test run.");
  for await (const mutant of tryMutants(context, { verified, baseline, tried: mutation?.mutants ?? [] })) {
    const { outcome, path, line, mutated } = mutant;
    await context.emit({
      type: "notice",
      text: `${outcomes[outcome]} ${path}:${line} as \`${mutated.trim()}\``,
    });
    await context.report({ type: "record_mutant", mutant });
  }
  return { type: "record", changes: [{ type: "mutation_finished", status: "finished" }] };
}
