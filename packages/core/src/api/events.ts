import { z } from "zod";
import { settingsPatchSchema, settingsSchema } from "../project/schema.ts";
import { steps } from "../task/states.ts";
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

/** What can happen to a task. Folding these gives its state. */
export const changeSchema = z.discriminatedUnion("type", [
  event("created", {
    project: z.string(),
    prompt: z.string(),
    base: baseSchema,
    after: z.string().nullable().default(null),
    backlog: backlogRefSchema.nullable().default(null),
    settings: settingsSchema,
    sources: sourcesSchema,
    notices: z.array(z.string()),
    by,
  }),
  event("base_fixed", { base: baseSchema, after: z.string().nullable(), isWaiting: z.boolean() }).describe(
    "The task before this one has ended. If it was cancelled, this one takes its place in the chain.",
  ),
  event("step_started", { step, token: z.int(), worker: z.string() }),
  event("step_released", { step }).describe("An orderly shutdown stopped the step. It costs nothing."),
  event("step_lost", { step }).describe("The step's worker died."),
  event("worker_left", { worker: z.string() }).describe(
    "The task's worker is gone, so any other may take it.",
  ),
  event("agent_started", { agent: agentSchema, conversation: z.string() }),
  event("conversation_named", { conversation: z.string() }),
  event("cost_reported", { costUsd: z.number(), conversationCostUsd: z.number() }),
  event("plan_proposed", { plan: planSchema }),
  event("plan_sent_back", { note: z.string(), by }),
  event("plan_approved", { hash: z.string(), by }),
  event("settings_changed", { settings: settingsPatchSchema, by }),
  event("snapshot_taken", { commit: z.string(), tree: z.string(), isEmpty: z.boolean() }),
  event("implemented", { attempt: z.int() }).describe(
    "The agent says that it is done. Nothing is checked yet.",
  ),
  event("tests_finished", { run: testRunSchema, failure: failureSchema.nullable() }),
  event("audited", {
    audit: auditSchema,
    runs: z.array(auditRunSchema),
    findings: z.array(findingSchema),
    proof: proofSchema,
  }),
  event("previewed", { preview: previewSchema, findings: z.array(findingSchema) }),
  event("layout_handed_back", {}).describe("The pictures go to the agent. This happens once."),
  event("findings_accepted", { commit: z.string(), by }),
  event("baseline_finished", { baseline: baselineSchema }),
  event("proof_finished", { proof: proofSchema, run: auditRunSchema.nullable() }),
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
  event("merge_requested", mergeSchema.pick({ target: true, allowSelfChecked: true, by: true }).shape),
  event("merge_finished", { status: z.enum(["merged", "refused"]), message: z.string() }),
  event("rebased", {
    base: baseSchema,
    commit: z.string(),
    tree: z.string(),
    conflicts: z.object({ paths: z.array(z.string()), report: z.string() }).nullable(),
  }).describe("The merge's target had moved. The verdict is void."),
  event("taken_over", { by }).describe("A person works in the agent's folder."),
  event("parked", parkedSchema.shape),
  event("replied", { text: z.string().nullable(), by }),
  event("waiting_began", waitingSchema.shape),
  event("waiting_ended", {}),
  event("cancelled", { by }),
]);

const phase = z.enum(["setup", "build", "test", "preview"]);

/** The transcript, and what commands printed. State is never rebuilt from these. */
const outputSchema = z.discriminatedUnion("type", [
  event("agent_session", { model: z.string().nullable(), credentials: z.string().nullable() }),
  event("agent_text", { text: z.string() }),
  event("agent_thinking", { text: z.string() }),
  event("tool_call", { id: z.string(), tool: z.string(), summary: z.string(), input: z.string() }),
  event("tool_result", { id: z.string(), text: z.string(), isError: z.boolean() }),
  event("tool_denied", {
    tool: z.string(),
    summary: z.string(),
    reason: z.string(),
    fix: z.string().nullable(),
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

export const outputEventSchema = z.intersection(stampSchema, outputSchema).meta({ id: "OutputEvent" });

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
