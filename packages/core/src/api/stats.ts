import { z } from "zod";

const day = (name: string) => z.iso.date({ error: `${name} must be a day such as "2027-01-31"` });
const spent = z.object({
  costUsd: z.number().describe("Reported outside a subscription."),
  equivalentUsd: z.number().describe("Reported under a subscription, and not billed."),
});

const figuresSchema = z.object({
  submitted: z.int().describe("Tasks, without questions."),
  merged: z.int().describe("By shonin. A pull request that is merged elsewhere is not seen."),
  pullRequests: z.int().describe("Tasks for which one was opened."),
  abandoned: z.int().describe("Tasks that were cancelled."),
  claims: z.int().describe("How often an agent said that it was done, and the server then ran the tests."),
  falseClaims: z.int().describe("Those for which the tests or a check failed, or no file had changed."),
  doubtedClaims: z.int().describe("Those that passed, and had a finding for a person."),
  findings: z.record(z.string(), z.int()).describe("By kind. A task counts once for each."),
  spent: spent.describe("On all tasks and questions, merged or not."),
  perMerged: spent
    .nullable()
    .describe("The mean over merged tasks whose agent reported a cost. Null if there is none."),
  timeMs: z.object({ agent: z.number(), tests: z.number(), person: z.number(), queue: z.number() }),
});

export const statsQuerySchema = z.object({
  project: z.string().max(100).optional().describe("Default: all."),
  from: day("from").optional().describe("In UTC. Default: 29 days before `to`."),
  to: day("to").optional().describe("It is included. Default: today."),
});

export const statsSchema = z
  .object({
    project: z.string().nullable(),
    from: z.string(),
    to: z.string(),
    isComplete: z
      .boolean()
      .describe("False while older events are still being counted, as after an upgrade."),
    total: figuresSchema,
    step: z.enum(["day", "week", "month"]),
    periods: z
      .array(figuresSchema.extend({ start: z.string() }))
      .describe("One for each step, oldest first."),
  })
  .meta({ id: "Stats" });

export type Figures = z.infer<typeof figuresSchema>;
export type StatsQuery = z.infer<typeof statsQuerySchema>;
export type Stats = z.infer<typeof statsSchema>;
