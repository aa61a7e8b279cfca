import { z } from "zod";
import { baselineSchema } from "./evidence.ts";
import { agentSchema, planSchema, taskSchema } from "./task.ts";

const at = z.string();

const interventionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("replied"), by: z.string(), at }),
  z.object({ type: z.literal("taken_over"), by: z.string(), at }),
  z.object({ type: z.literal("rebased"), onto: z.string(), conflicts: z.array(z.string()), at }),
]);

export const receiptSchema = taskSchema
  .pick({
    id: true,
    prompt: true,
    state: true,
    verification: true,
    approval: true,
    base: true,
    commit: true,
    branch: true,
    testRuns: true,
    auditRuns: true,
    audit: true,
    findings: true,
    proof: true,
    recheck: true,
    preview: true,
    attempts: true,
    costUsd: true,
    equivalentUsd: true,
    createdBy: true,
    createdAt: true,
  })
  .extend({
    project: z.string().describe("The project's name."),
    plan: planSchema.omit({ text: true }).nullable(),
    command: z.string().nullable().describe("The test command. Null if the server ran none for the verdict."),
    baseline: baselineSchema.omit({ report: true }).nullable(),
    agent: agentSchema.omit({ login: true }),
    interventions: z
      .array(interventionSchema)
      .describe("What shaped the work besides the prompt and the plan."),
  })
  .meta({ id: "Receipt" });

export const receiptQuerySchema = z.object({ format: z.enum(["json", "markdown"]).default("json") });

export type Intervention = z.infer<typeof interventionSchema>;
export type Receipt = z.infer<typeof receiptSchema>;
