import { z } from "zod";
import { settingsSchema } from "../project/schema.ts";
import { parkReasons, taskStates } from "../task/states.ts";

export const stateSchema = z.enum(taskStates);

export const parkedSchema = z.object({
  reason: z.enum(parkReasons),
  message: z.string().describe("What happened. For `question` and `blocked`, the agent's own words."),
});

export const waitingSchema = z.object({
  for: z.enum(["rate_limit", "test_slot", "task"]),
  until: z.string().nullable(),
});

export const planSchema = z.object({
  text: z.string(),
  hash: z.string().describe("Names this text at this revision. An approval must quote it."),
  revision: z.int(),
});

export const baseSchema = z.object({ ref: z.string(), commit: z.string() });

export const sourcesSchema = z
  .record(z.string(), z.enum(["task", "project", "file", "detected"]))
  .describe("Where each setting came from. One that is not listed has its default.");

export const agentSchema = z.object({
  name: z.string(),
  version: z.string().nullable(),
  login: z.string().nullable().describe("Which login is billed."),
  billing: z
    .enum(["api", "subscription", "unknown"])
    .describe("Under a subscription, dollars are an API equivalent that is not billed."),
});

export const testRunSchema = z
  .object({
    commit: z.string(),
    command: z.string(),
    outcome: z.enum(["passed", "failed", "out_of_memory", "timed_out", "not_started", "cancelled"]),
    exitCode: z.int().nullable(),
    peakBytes: z.number().nullable(),
    containment: z.enum(["systemd", "watchdog"]),
    isIsolated: z.boolean().describe("Whether it ran in a PID namespace."),
    capBytes: z.number(),
    durationMs: z.number(),
    summary: z.string().describe("How the run ended, in a sentence."),
  })
  .meta({ id: "TestRun" });

export const findingSchema = z.object({ kind: z.string(), message: z.string() });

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
    base: baseSchema,
    branch: z.string().nullable().describe("Where the work was delivered. Null until done."),
    commit: z.string().nullable().describe("The latest snapshot, verified or not."),
    testRuns: z.array(testRunSchema).describe("Runs of the task's own commits, oldest first."),
    findings: z.array(findingSchema),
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
export type Parked = z.infer<typeof parkedSchema>;
export type Plan = z.infer<typeof planSchema>;
export type TestRun = z.infer<typeof testRunSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Verification = z.infer<typeof verificationSchema>;
