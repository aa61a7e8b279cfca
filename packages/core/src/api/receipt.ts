import { z } from "zod";
import { baselineSchema } from "./evidence.ts";
import { agentSchema, planSchema, taskSchema } from "./task.ts";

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
  })
  .meta({ id: "Receipt" });

export const receiptQuerySchema = z.object({ format: z.enum(["json", "markdown"]).default("json") });

export type Receipt = z.infer<typeof receiptSchema>;
