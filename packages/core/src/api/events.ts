import { z } from "zod";
import { settingsPatchSchema, settingsSchema } from "../project/schema.ts";
import { sideJobs, steps } from "../task/states.ts";
import { checkRunSchema, mutantSchema, reviewSchema } from "./checks.ts";
import { attachedFileSchema, lineCommentSchema, messageSchema } from "./collaboration.ts";
import { authorSchema, leftOutSchema, pullRequestSchema, signedSchema, takenInSchema } from "./commit.ts";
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
import {
  agentSchema,
  backlogRefSchema,
  baseSchema,
  denialSchema,
  grantSchema,
  kindSchema,
  parkedSchema,
  planSchema,
  sourcesSchema,
  stateSchema,
  verificationSchema,
  waitingSchema,
} from "./task.ts";
import { testRunSchema } from "./test-run.ts";

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const by = z.string().describe("The name of the token that decided.");
const step = z.enum(steps);

const failureSchema = z.object({
  signature: z.string().describe("Equal for failures that differ only in timings and temporary paths."),
  report: z.string().describe("What the agent is shown."),
});

const payerSchema = z
  .object({ account: z.string(), billing: agentSchema.shape.billing })
  .describe("Set for a reviewer, whose account may not be the task's.");

/** What can happen to a task. Folding these gives its state. */
export const changeSchema = z.discriminatedUnion("type", [
  event("created", {
    project: z.string(),
    kind: kindSchema.default("change"),
    prompt: z.string(),
    attachments: z.array(attachedFileSchema).default([]),
    answerOf: z.object({ id: z.string(), question: z.string(), answer: z.string() }).nullable().default(null),
    mayInvestigate: z
      .boolean()
      .default(false)
      .describe("The submitter could approve it, so its planner may run commands."),
    base: baseSchema,
    after: z.string().nullable().default(null),
    backlog: backlogRefSchema.nullable().default(null),
    author: authorSchema.nullable().default(null),
    settings: settingsSchema,
    sources: sourcesSchema,
    notices: z.array(z.string()),
    by,
  }),
  event("base_fixed", { base: baseSchema, after: z.string().nullable(), isWaiting: z.boolean() }).describe(
    "The task before this one has ended. If it was cancelled, this one takes its place in the chain.",
  ),
  event("step_started", { step, worker: z.string() }),
  event("step_released", { step }).describe("An orderly shutdown stopped the step. It costs nothing."),
  event("step_lost", { step }).describe("The step's worker died."),
  event("worker_left", { worker: z.string() }).describe(
    "The task's worker is gone, so any other may take it.",
  ),
  event("prepared", {}).describe("The task's worker has tried setup, ahead of the agent."),
  event("agent_started", { agent: agentSchema, conversation: z.string(), forkOf: z.string().optional() }),
  event("conversation_named", { conversation: z.string() }),
  event("conversation_marked", { point: z.string() }).describe("Where a turn ended, for a rewind."),
  event("cost_reported", {
    costUsd: z.number(),
    conversationCostUsd: z.number(),
    payer: payerSchema.optional(),
  }),
  event("tokens_reported", { tokens: z.int(), conversationTokens: z.int() }),
  event("calls_denied", { denials: z.array(denialSchema) }),
  event("answered", { text: z.string() }),
  event("plan_proposed", { plan: planSchema }),
  event("plan_sent_back", { note: z.string(), by }),
  event("plan_approved", { hash: z.string(), note: z.string().optional(), by }),
  event("settings_changed", { settings: settingsPatchSchema, by }),
  event("settings_adopted", {
    settings: settingsPatchSchema,
    sources: sourcesSchema,
    from: z.string(),
    commit: z.string(),
  }).describe("The merge's target has other settings than the task was given. The verdict is void."),
  event("snapshot_taken", {
    commit: z.string(),
    tree: z.string(),
    isEmpty: z.boolean(),
    message: z.string().nullable().default(null),
  }),
  event("work_summarised", { text: z.string() }).describe("The agent's words, which nothing has checked."),
  event("files_left_out", { leftOut: z.array(leftOutSchema) }).describe("Replaces any earlier list."),
  event("message_refused", { report: z.string() }).describe(
    "The commit-msg hook refused the agent's message.",
  ),
  event("implemented", { attempt: z.int() }).describe(
    "The agent says that it is done. Nothing is checked yet.",
  ),
  event("tests_finished", {
    run: testRunSchema,
    checks: z.array(checkRunSchema).optional(),
    failure: failureSchema.nullable().describe("Of the tests, or else of the checks."),
  }),
  event("audited", {
    audit: auditSchema,
    runs: z.array(auditRunSchema),
    findings: z.array(findingSchema),
    proof: proofSchema,
    wantsMutation: z.boolean().optional(),
  }),
  event("finding_added", { finding: findingSchema }),
  event("previewed", { preview: previewSchema, findings: z.array(findingSchema) }),
  event("layout_handed_back", {}).describe("The pictures go to the agent. This happens once."),
  event("findings_accepted", { commit: z.string(), by }),
  event("baseline_finished", { baseline: baselineSchema }),
  event("proof_finished", { proof: proofSchema, run: auditRunSchema.nullable() }),
  event("mutant_tried", { mutant: mutantSchema }),
  event("mutation_finished", { status: z.enum(["finished", "unable"]) }),
  event("reviewed", { review: reviewSchema, comments: z.array(lineCommentSchema) }),
  event("review_handed_back", {}).describe("The remarks go to the author. This happens once."),
  event("recheck_requested", { by }),
  event("recheck_finished", {
    status: recheckSchema.shape.status,
    message: z.string(),
    run: auditRunSchema.nullable(),
  }),
  event("handed_back", {}).describe("The failure goes to the agent for another attempt."),
  event("effort_raised", { effort: z.string() }),
  event("checked", { verification: verificationSchema }).describe("The commit is ready to be delivered."),
  event("done", { branch: z.string(), commit: z.string(), verification: verificationSchema }),
  event(
    "merge_requested",
    mergeSchema.omit({ status: true, needsSignature: true, commit: true, message: true, at: true }).shape,
  ),
  event("merge_finished", {
    status: z.enum(["merged", "refused"]),
    message: z.string(),
    commit: z.string().optional(),
    needsSignature: z.boolean().optional(),
    commitMessage: z.string().optional().describe("The one to sign, as the commit-msg hook left it."),
  }),
  event("rebased", {
    base: baseSchema,
    commit: z.string(),
    tree: z.string(),
    parents: z.array(z.string()).optional().describe("Of the agent's next commit, if not the base alone."),
    conflicts: z.object({ paths: z.array(z.string()), report: z.string() }).nullable(),
  }).describe("The merge's target had moved. The verdict is void."),
  event("commits_taken_in", {
    ...takenInSchema.shape,
    tip: z.string().describe("Of that branch."),
    base: baseSchema,
    commit: z.string(),
    tree: z.string(),
    by: by.optional().describe("Who had them taken in, unless a merge did."),
  }).describe("Someone has committed to the task's branch. The verdict is void."),
  event("delivery_restored", { by }).describe(
    "A cancelled task is done again, as it was before its work went on.",
  ),
  event("commit_signed", signedSchema.shape),
  event("pull_request_opened", { ...pullRequestSchema.shape, by }),
  event("taken_over", { by }).describe("A person works in the agent's folder."),
  event("parked", parkedSchema.shape),
  event("files_attached", { files: z.array(attachedFileSchema), by }),
  event("lines_commented", { comments: z.array(lineCommentSchema), by }),
  event("replied", {
    text: z.string().nullable().describe("Empty if files or comments say it all."),
    leavesStep: z.boolean().optional().describe("The agent takes over from a step that was cut short."),
    by,
  }),
  event("message_sent", { text: z.string(), arrives: messageSchema.shape.arrives, by }),
  event("messages_read", { ids: z.array(z.int()) }),
  event("turn_added", {}).describe("A message is unread, so the agent gets another turn first."),
  event("branch_pushed", { branch: z.string(), commit: z.string() }).describe(
    "A message came during the delivery.",
  ),
  event("pause_requested", { by }),
  event("rewound", { commit: z.string(), text: z.string().nullable(), by }),
  event("waiting_began", {
    ...waitingSchema.shape,
    hadWorked: z.boolean().optional().describe("The turn made tool calls before the outage."),
  }),
  event("waiting_ended", {}),
  event("cancelled", { by }),
]);

const phase = z.enum(["setup", "build", "test", "check", "preview", "hook"]);

/** The transcript, and what commands printed. State is never rebuilt from these. */
const outputSchema = z.discriminatedUnion("type", [
  event("agent_session", { model: z.string().nullable(), credentials: z.string().nullable() }),
  event("agent_text", { text: z.string() }),
  event("agent_thinking", { text: z.string() }),
  event("agent_activity", { activity: z.enum(["thinking", "compacting"]) }),
  event("tool_call", { id: z.string(), tool: z.string(), summary: z.string(), input: z.string() }),
  event("tool_result", { id: z.string(), text: z.string(), isError: z.boolean() }),
  event("tool_denied", {
    tool: z.string(),
    summary: z.string(),
    reason: z.string(),
    fix: z.string().nullable(),
    grant: grantSchema.optional(),
  }),
  event("agent_retry", { attempt: z.int(), status: z.int().nullable(), error: z.string() }),
  event("agent_stderr", { text: z.string() }),
  event("agent_raw", { text: z.string() }),
  event("command_started", { phase, command: z.string(), folder: z.enum(["agent", "check", "scratch"]) }),
  event("command_output", { phase, text: z.string() }),
  event("notice", { text: z.string() }).describe("From the server itself."),
]);

const stampSchema = z.object({ seq: z.int(), taskId: z.string(), at: z.string() });

export const lifecycleEventSchema = z
  .intersection(
    stampSchema.extend({ state: stateSchema.describe("The state after this event.") }),
    changeSchema,
  )
  .meta({ id: "LifecycleEvent" });

export const outputEventSchema = z
  .intersection(
    stampSchema.extend({
      job: z
        .enum(sideJobs)
        .optional()
        .describe("The job that printed it, if that ran beside the task's steps."),
    }),
    outputSchema,
  )
  .meta({ id: "OutputEvent" });

export const endFrameSchema = event("end", { taskId: z.string(), state: stateSchema }).meta({
  id: "EndFrame",
});

export const prunedFrameSchema = event("pruned", { from: z.int(), to: z.int() }).meta({
  id: "PrunedFrame",
  description: "Stands for the output from one seq to another, which retention removed.",
});

export type Change = z.infer<typeof changeSchema>;
export type Output = z.infer<typeof outputSchema>;
export type Stamp = z.infer<typeof stampSchema>;
export type Failure = z.infer<typeof failureSchema>;
export type Phase = z.infer<typeof phase>;
export type LifecycleEvent = z.infer<typeof lifecycleEventSchema>;
export type OutputEvent = z.infer<typeof outputEventSchema>;
export type TaskEvent = LifecycleEvent | OutputEvent;
export type PrunedFrame = z.infer<typeof prunedFrameSchema>;
export type EndFrame = z.infer<typeof endFrameSchema>;
