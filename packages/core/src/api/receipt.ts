import { z } from "zod";
import { takenInSchema } from "./commit.ts";
import { baselineSchema } from "./evidence.ts";
import { agentSchema, planSchema, taskSchema } from "./task.ts";
import { testRunSchema } from "./test-run.ts";

const at = z.string();
const changes = z
  .array(z.object({ key: z.string(), from: z.string().nullable(), to: z.string().nullable() }))
  .describe("Each value is JSON, or null where it may not be shown.");

const interventionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("replied"), by: z.string(), at }),
  z.object({ type: z.literal("plan_edited"), by: z.string(), revision: z.int(), at }),
  z.object({ type: z.literal("rewound"), by: z.string(), commit: z.string(), at }),
  z.object({ type: z.literal("taken_over"), by: z.string(), at }),
  z.object({ type: z.literal("rebased"), onto: z.string(), conflicts: z.array(z.string()), at }),
  z.object({ type: z.literal("settings_changed"), by: z.string(), changes, at }),
  z.object({ type: z.literal("settings_adopted"), from: z.string(), changes, at }),
  z.object({
    type: z.literal("findings_refused"),
    by: z.string(),
    commit: z.string(),
    kinds: z.array(z.string()),
    at,
  }),
  z.object({ type: z.literal("commits_taken_in"), ...takenInSchema.shape, at }),
  z.object({ type: z.literal("delivery_restored"), by: z.string(), at }),
]);

export const receiptSchema = taskSchema
  .pick({
    id: true,
    prompt: true,
    state: true,
    verification: true,
    approval: true,
    base: true,
    after: true,
    commit: true,
    branch: true,
    summary: true,
    conflicts: true,
    testRuns: true,
    auditRuns: true,
    audit: true,
    findings: true,
    proof: true,
    checks: true,
    mutation: true,
    review: true,
    recheck: true,
    preview: true,
    attempts: true,
    costUsd: true,
    equivalentUsd: true,
    tokens: true,
    createdBy: true,
    createdAt: true,
  })
  .extend({
    project: z.string().describe("The project's name."),
    plan: planSchema
      .partial({ text: true })
      .nullable()
      .describe("It has its text only if a person wrote that."),
    command: z.string().nullable().describe("The test command. Null if the server ran none for the verdict."),
    baseline: baselineSchema.omit({ report: true }).nullable(),
    earlierBaselines: z
      .array(testRunSchema)
      .describe("Those that failed, under other settings or on another base."),
    copies: z
      .array(z.object({ purpose: z.enum(["merged", "signed"]), commit: z.string() }))
      .describe("Commits that differ from the tested one only in message, committer and signature."),
    agent: agentSchema.omit({ login: true }),
    interventions: z
      .array(interventionSchema)
      .describe("What shaped the work besides the prompt and the plan."),
  })
  .meta({ id: "Receipt" });

export const receiptQuerySchema = z.object({ format: z.enum(["json", "markdown"]).default("json") });

export type Intervention = z.infer<typeof interventionSchema>;
export type Receipt = z.infer<typeof receiptSchema>;
