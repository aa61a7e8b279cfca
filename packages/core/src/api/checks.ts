import { z } from "zod";

export const checkRunSchema = z
  .object({
    name: z.string(),
    commit: z.string(),
    status: z
      .enum(["passed", "failed", "fails_on_base", "could_not_run"])
      .describe("Only `failed` is held against the commit."),
    command: z.string(),
    summary: z.string().describe("How the run ended, in a sentence."),
    durationMs: z.number(),
  })
  .meta({ id: "CheckRun" });

export const mutantSchema = z.object({
  path: z.string(),
  line: z.int(),
  original: z.string().describe("That line."),
  mutated: z.string().describe("That line, with one small change."),
  outcome: z.enum(["noticed", "survived", "not_built"]).describe("`not_built` counts for nothing."),
  durationMs: z.number(),
});

export const mutationSchema = z
  .object({ status: z.enum(["pending", "finished", "unable"]), mutants: z.array(mutantSchema) })
  .meta({ id: "Mutation" });

export const reviewSchema = z
  .object({
    status: z.enum(["finished", "unable"]),
    commit: z.string(),
    reviewer: z.string().describe("The agent, and its model if one was chosen."),
    remarks: z.int().describe("How many of the task's `comments` it made on that commit."),
    problem: z.string().nullable(),
  })
  .meta({ id: "Review" });

export type CheckRun = z.infer<typeof checkRunSchema>;
export type Mutant = z.infer<typeof mutantSchema>;
export type Mutation = z.infer<typeof mutationSchema>;
export type Review = z.infer<typeof reviewSchema>;
