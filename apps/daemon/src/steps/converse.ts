import { randomUUID } from "node:crypto";
import type { AgentFailure, TurnResult } from "@shonin/core/agent/events";
import type { Handover } from "@shonin/core/agent/prompts";
import { parseSentinel } from "@shonin/core/agent/sentinel";
import { maxTextBytes } from "@shonin/core/api/limits";
import type { Task } from "@shonin/core/api/task";
import { limitsFor } from "@shonin/core/project/units";
import type { StepResult } from "@shonin/core/task/commands";
import { budgetSpent } from "@shonin/core/task/loop";
import type { TaskRecord } from "@shonin/core/task/record";
import { cutMiddle } from "@shonin/core/text/cut";
import type { Turn } from "../agents/agent.ts";
import type { StepContext } from "./context.ts";
import { withTools } from "./tools.ts";

export type Exchange = { access: Turn["access"]; prompt(task: TaskRecord, handover: Handover): string };

/** The agent ended with the sentinel, and `text` is what stood above it. */
export type Completed = { type: "completed"; text: string };

const handoverDiffBytes = 48 * 1024;
const retryRateLimitMs = { soonest: 1000, ifUnstated: 5 * 60_000 };

/** One turn of the task's conversation. Anything short of the sentinel comes back as the step's result. */
export async function converse(context: StepContext, exchange: Exchange): Promise<Completed | StepResult> {
  const { problem, ...agent } = await context.agent.identify(context.env, context.task.settings);
  if (problem !== null) return { type: "park", reason: "setup", message: problem };

  const { conversation, worker } = context.task.machine;
  const isSameAgent = context.task.agent.name === agent.name;
  const known = isSameAgent && conversation?.worker === worker ? conversation.id : null;
  let result = await takeTurn(context, exchange, agent, known);
  if (known !== null && "failure" in result && result.failure.kind === "conversation_lost") {
    const text = `The conversation cannot go on, so a fresh one takes over. ${result.failure.message}`;
    await context.output.emit({ type: "notice", text });
    result = await takeTurn(context, exchange, agent, null);
  }
  const { redact } = context.redactor;
  if ("finalMessage" in result) return afterMessage(redact(result.finalMessage));
  return afterFailure(context.task, { ...result.failure, message: redact(result.failure.message) });
}

async function takeTurn(
  context: StepContext,
  { access, prompt }: Exchange,
  agent: Task["agent"],
  known: string | null,
): Promise<TurnResult> {
  const { task, mirror, workspace, env, run, signal, output } = context;
  const { settings } = task;
  const conversation = { id: known ?? randomUUID(), isNew: known === null };
  const handover = conversation.isNew
    ? { diff: task.commit && (await mirror.diffText(task.base.commit, task.commit, handoverDiffBytes)) }
    : null;
  const pictures = task.machine.notes.findLast((note) => note.isNew && note.pictures)?.pictures ?? [];

  await context.report({ type: "start_agent", agent, conversation: conversation.id });
  const result = await context.agent.takeTurn({
    access,
    prompt: prompt(task, handover),
    pictures: agent.lacks?.includes("pictures") ? [] : await Promise.all(pictures.map(context.readArtifact)),
    folder: workspace.agentFolder,
    conversation,
    nameConversation: (id) => context.report({ type: "name_conversation", conversation: id }),
    model: (access === "read" ? settings.planModel : null) ?? settings.model,
    effort: (access === "read" ? settings.planEffort : task.machine.spent.raisedEffort) ?? settings.effort,
    budgetUsd: settings.budgetUsd - (task.costUsd ?? 0),
    limits: limitsFor(settings, "agent"),
    emit: output.emit,
    settings,
    env: withTools(env, context.tools, settings),
    run: (command, limits) => run({ ...command, outlivesChildren: true }, limits),
    signal,
  });
  const { conversationCostUsd } = result;
  if (conversationCostUsd !== null) await context.report({ type: "report_cost", conversationCostUsd });
  signal.throwIfAborted();
  return result;
}

function afterMessage(message: string): Completed | StepResult {
  const sentinel = parseSentinel(message);
  const text = cutMiddle(sentinel.text, maxTextBytes);
  switch (sentinel.kind) {
    case "done":
      return { type: "completed", text };
    case "blocked": {
      const said = [text, cutMiddle(sentinel.reason ?? "", 4096)].filter(Boolean).join("\n\n");
      return { type: "park", reason: "blocked", message: said || "(It gave no reason.)" };
    }
    case "none":
      return { type: "park", reason: "question", message: text || "(It ended its turn without a word.)" };
  }
}

function afterFailure(task: TaskRecord, failure: AgentFailure): StepResult {
  switch (failure.kind) {
    case "rate_limit": {
      const stated =
        failure.until === null ? Date.now() + retryRateLimitMs.ifUnstated : Date.parse(failure.until);
      const until = new Date(Math.max(stated, Date.now() + retryRateLimitMs.soonest)).toISOString();
      return { type: "wait_for_rate_limit", until };
    }
    case "budget":
      return { type: "park", ...budgetSpent(task) };
    case "setup":
      return { type: "park", reason: "setup", message: failure.message };
    default:
      return { type: "park", reason: "agent_error", message: failure.message };
  }
}
