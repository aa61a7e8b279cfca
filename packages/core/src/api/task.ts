import { z } from "zod";
import { settingsSchema } from "../project/schema.ts";
import { parkReasons, taskStates } from "../task/states.ts";
import {
  auditRunSchema,
  auditSchema,
  baselineSchema,
  findingSchema,
  proofSchema,
  recheckSchema,
} from "./evidence.ts";
import { mergeSchema } from "./merge.ts";
import { previewSchema } from "./preview.ts";
import { testRunSchema } from "./test-run.ts";

export const stateSchema = z.enum(taskStates);

export const parkedSchema = z.object({
  reason: z.enum(parkReasons),
  message: z.string().describe("What happened. For `question` and `blocked`, the agent's own words."),
});

export const waitingSchema = z.object({
  for: z.enum(["rate_limit", "test_slot", "task", "baseline"]),
  until: z.string().nullable(),
});

export const planSchema = z.object({
  text: z.string(),
  hash: z.string().describe("Names this text at this revision. An approval must quote it."),
  revision: z.int(),
});

export const baseSchema = z.object({ ref: z.string(), commit: z.string() });

export const backlogRefSchema = z.object({
  file: z.string(),
  text: z.string().describe("The item's line, without its box."),
  nth: z.int().describe("Which of the file's items with that text, from 0."),
});

export const sourcesSchema = z
  .record(z.string(), z.enum(["task", "project", "file", "detected"]))
  .describe("Where each setting came from. One that is not listed has its default.");

const lackSchema = z.enum(["cost", "guard", "pictures"]);

export const agentSchema = z.object({
  name: z.string(),
  version: z.string().nullable(),
  login: z.string().nullable().describe("Which login is billed."),
  billing: z
    .enum(["api", "subscription", "unknown"])
    .describe("Under a subscription, dollars are an API equivalent that is not billed."),
  lacks: z
    .array(lackSchema)
    .optional()
    .describe("What this agent cannot do: report dollars, take the guard, or look at pictures."),
});

export const verificationSchema = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("server"), command: z.string(), exitCode: z.literal(0), commit: z.string() }),
    z.object({ kind: z.literal("self") }),
    z.object({ kind: z.literal("unknown") }),
  ])
  .meta({ id: "Verification" });

export const taskSchema = z
  .object({
    id: z.string(),
    project: z.string(),
    prompt: z.string(),
    state: stateSchema,
    parked: parkedSchema.nullable(),
    waiting: waitingSchema.nullable(),
    plan: planSchema.nullable(),
    approval: z.object({ hash: z.string(), by: z.string(), at: z.string() }).nullable(),
    agent: agentSchema,
    attempts: z.int(),
    costUsd: z.number().nullable(),
    equivalentUsd: z
      .number()
      .optional()
      .describe(
        "The part of `costUsd` that was spent under a subscription. If absent, go by `agent.billing`.",
      ),
    base: baseSchema,
    after: z.string().nullable().describe("The task whose commit this one builds on."),
    backlog: backlogRefSchema.nullable().describe("The item that the server ticks."),
    merge: mergeSchema.nullable(),
    branch: z.string().nullable().describe("Where the work was delivered. Null until done."),
    commit: z.string().nullable().describe("The latest snapshot, verified or not."),
    testRuns: z.array(testRunSchema).describe("Runs of the task's own commits, oldest first."),
    baseline: baselineSchema
      .nullable()
      .describe("The tests on the base commit. Null if they are not run there."),
    audit: auditSchema.nullable().describe("Null until the latest snapshot has passed."),
    auditRuns: z.array(auditRunSchema).describe("Every other run that was made for this task, oldest first."),
    findings: z.array(findingSchema).describe("About the latest snapshot. Accepted ones stay."),
    proof: proofSchema.nullable().describe("The commit's tests on the base's source."),
    recheck: recheckSchema.nullable(),
    preview: previewSchema.nullable().describe("What the server saw in a browser, at its latest look."),
    verification: verificationSchema.nullable().describe("Null until done."),
    settings: settingsSchema,
    sources: sourcesSchema,
    notices: z.array(z.string()),
    createdBy: z.string(),
    createdAt: z.string(),
    updatedAt: z.string(),
    seq: z.int().describe("The latest lifecycle event that this answer reflects."),
  })
  .meta({ id: "Task" });

export type Task = z.infer<typeof taskSchema>;
export type BacklogRef = z.infer<typeof backlogRefSchema>;
export type Lack = z.infer<typeof lackSchema>;
export type Parked = z.infer<typeof parkedSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Verification = z.infer<typeof verificationSchema>;
