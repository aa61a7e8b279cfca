import { z } from "zod";
import { settingsSchema } from "../project/schema.ts";
import { parkReasons, taskStates } from "../task/states.ts";
import { checkRunSchema, mutationSchema, reviewSchema } from "./checks.ts";
import {
  attachedFileSchema,
  commentSchema,
  conflictSchema,
  messageSchema,
  snapshotRefSchema,
} from "./collaboration.ts";
import { authorSchema, leftOutSchema, pullRequestSchema, signedSchema } from "./commit.ts";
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

export const kindSchema = z
  .enum(["change", "question"])
  .describe("A question is done once it has an `answer`. It has no plan, branch or verdict.");

export const parkedSchema = z.object({
  reason: z.enum(parkReasons),
  message: z.string().describe("What happened. For `question` and `blocked`, the agent's own words."),
});

export const grantSchema = z
  .object({ setting: z.enum(["allow", "allowTools"]), entry: z.string() })
  .describe("What to add to which setting, so that the call is allowed.");

export const denialSchema = z.object({ tool: z.string(), summary: z.string(), grant: grantSchema });

export const waitingSchema = z.object({
  for: z.enum(["rate_limit", "outage", "test_slot", "task", "baseline", "worker", "turn"]),
  until: z.string().nullable(),
});

export const planSchema = z.object({
  text: z.string(),
  hash: z.string().describe("Names this text at this revision. An approval must quote it."),
  revision: z.int(),
  by: z.string().optional().describe("The person who wrote this revision. Absent if the agent did."),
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
    z.object({
      kind: z.literal("no_new_failures"),
      command: z.string(),
      commit: z.string(),
      knownFailures: z.array(z.string()).describe("The tests that failed."),
    }),
    z.object({ kind: z.literal("self") }),
    z.object({ kind: z.literal("unknown") }),
  ])
  .meta({ id: "Verification" });

export const taskSchema = z
  .object({
    id: z.string(),
    project: z.string(),
    kind: kindSchema,
    prompt: z.string(),
    attachments: z.array(attachedFileSchema).describe("Of the task and its replies, oldest first."),
    answer: z.string().nullable().describe("To a question, in the agent's words. Null until done."),
    answerOf: z.string().nullable().describe("The question whose answer this task started from."),
    state: stateSchema,
    parked: parkedSchema
      .extend({ id: z.string().describe("Names this park. A reply that quotes it can answer no other.") })
      .nullable(),
    failureReport: z.string().nullable().describe("Of the failing run that a parked task is stuck on."),
    isPausing: z.boolean().describe("A pause was asked for, and the step is storing its work."),
    waiting: waitingSchema.nullable(),
    messages: z.array(messageSchema).describe("What people said while it worked, oldest first."),
    comments: z.array(commentSchema).describe("On lines of its snapshots, oldest first."),
    denials: z
      .array(denialSchema)
      .describe("Calls refused since the last reply that a setting would allow, up to 20."),
    plan: planSchema.nullable(),
    approval: z
      .object({ hash: z.string(), by: z.string(), at: z.string(), note: z.string().optional() })
      .nullable(),
    isUnseconded: z
      .boolean()
      .describe(
        "The submitter has changed the work since the approval, and nobody else has taken the result.",
      ),
    agent: agentSchema,
    attempts: z.int(),
    costUsd: z.number().nullable(),
    equivalentUsd: z
      .number()
      .optional()
      .describe(
        "The part of `costUsd` that was spent under a subscription. If absent, go by `agent.billing`.",
      ),
    tokens: z
      .int()
      .optional()
      .describe("Uncached input and output, of the turns for which the agent reported no dollars."),
    base: baseSchema,
    after: z.string().nullable().describe("The task whose commit this one builds on."),
    backlog: backlogRefSchema.nullable().describe("The item that the server ticks."),
    merge: mergeSchema.nullable(),
    branch: z.string().nullable().describe("Where the work was delivered. Null until done."),
    commit: z.string().nullable().describe("The latest snapshot, verified or not."),
    snapshots: z.array(snapshotRefSchema).describe("Oldest first. A rewind removes none."),
    summary: z
      .string()
      .nullable()
      .describe("The agent's last account of its work. Null where the server runs no tests."),
    conflicts: z.array(conflictSchema).describe("Those that were resolved after a rebase."),
    author: authorSchema.nullable().describe("Of the task's commits."),
    commitMessage: z.string().nullable().describe("Of the agent's latest commit."),
    leftOut: z
      .array(leftOutSchema)
      .describe("The first 50 things that the agent made and the snapshot lacks."),
    earlierDelivery: z
      .object({
        branch: z.string(),
        commit: z.string(),
        commitMessage: z.string().nullable(),
        verification: verificationSchema,
      })
      .nullable()
      .describe("What was done before the work went on. If the task is cancelled, this can still be merged."),
    signed: signedSchema.nullable(),
    pullRequest: pullRequestSchema.nullable(),
    testRuns: z.array(testRunSchema).describe("Runs of the task's own commits, oldest first."),
    checks: z.array(checkRunSchema).describe("Runs of the named checks, oldest first."),
    baseline: baselineSchema
      .nullable()
      .describe("The tests on the base commit. Null if they are not run there."),
    audit: auditSchema.nullable().describe("Null until the latest snapshot has passed."),
    auditRuns: z.array(auditRunSchema).describe("Every other run that was made for this task, oldest first."),
    findings: z.array(findingSchema).describe("About the latest snapshot. Accepted ones stay."),
    proof: proofSchema.nullable().describe("The commit's tests on the base's source."),
    mutation: mutationSchema.nullable().describe("Small changes to the new lines, tried after the verdict."),
    review: reviewSchema.nullable().describe("The latest. It is an opinion, and no evidence."),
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
export type Denial = z.infer<typeof denialSchema>;
export type Grant = z.infer<typeof grantSchema>;
export type Lack = z.infer<typeof lackSchema>;
export type Parked = z.infer<typeof parkedSchema>;
export type Plan = z.infer<typeof planSchema>;
export type Verification = z.infer<typeof verificationSchema>;
