import { randomUUID } from "node:crypto";
import type { AgentEvent, AgentFailure, TurnResult } from "@shonin/core/agent/events";
import { joinPlan } from "@shonin/core/agent/plan-text";
import type { Briefing } from "@shonin/core/agent/prompts";
import { parseSentinel } from "@shonin/core/agent/sentinel";
import { maxTextBytes } from "@shonin/core/api/limits";
import type { Denial, Task } from "@shonin/core/api/task";
import { limitsFor } from "@shonin/core/project/units";
import type { RunResult } from "@shonin/core/run/result";
import { budgetSpent } from "@shonin/core/task/budget";
import type { JobResult } from "@shonin/core/task/commands";
import { distinctDenials } from "@shonin/core/task/denials";
import type { TaskRecord } from "@shonin/core/task/record";
import { cutMiddle } from "@shonin/core/text/cut";
import { openAgent } from "../accounts/agent.ts";
import type { Agent, Turn } from "../agents/agent.ts";
import { readApprovedFiles } from "../approved-files.ts";
import { withoutSecrets } from "../task-variables.ts";
import { openInvestigation } from "../workspace/investigation.ts";
import { planServices } from "../workspace/services.ts";
import { withTools } from "../workspace/tools.ts";
import { prepareBrief } from "./briefing.ts";
import type { JobContext } from "./job.ts";
import { steer } from "./steering.ts";

export type Exchange = { access: Turn["access"]; prompt(task: TaskRecord, briefing: Briefing): string };

/** The agent ended with the sentinel, and `text` is what stood above it. */
export type Completed = { type: "completed"; text: string };

const fromModel: AgentEvent["type"][] = ["agent_text", "agent_thinking", "tool_call"];
const resetMs = { soonest: 1000, staleAfter: 60_000 };

/** One turn of the task's conversation. Anything short of the sentinel comes back as the job's result. */
export async function askAgent(context: JobContext, exchange: Exchange): Promise<Completed | JobResult> {
  const cli = await context.persist(() => openAgent(context.runtime, context.settings));
  const { problem, ...agent } = await cli.identify(context.env, context.settings);
  if (problem !== null) return { type: "park", reason: "setup", message: problem };

  const conversation = conversationFor(context.task, agent);
  let result = await takeTurn(context, exchange, cli, agent, conversation);
  if (!conversation.isNew && "failure" in result && result.failure.kind === "conversation_lost") {
    const text = `The conversation cannot go on, so a fresh one takes over. ${result.failure.message}`;
    await context.emit({ type: "notice", text });
    result = await takeTurn(context, exchange, cli, agent, { id: randomUUID(), isNew: true });
  }
  const { redact } = context.redactor;
  if ("finalMessage" in result)
    return afterMessage(redact(result.finalMessage), result.earlierMessages?.map(redact) ?? []);
  const failure = { ...result.failure, message: redact(result.failure.message) };
  return afterFailure(context.task, failure, result.hadWorked);
}

function conversationFor({ machine, agent: last }: TaskRecord, agent: Task["agent"]): Turn["conversation"] {
  const { conversation, worker } = machine;
  if (last.name !== agent.name || !conversation || conversation.worker !== worker)
    return { id: randomUUID(), isNew: true };
  const { id, point, mustFork } = conversation;
  return mustFork && point ? { id: randomUUID(), isNew: false, forkOf: { id, point } } : { id, isNew: false };
}

async function takeTurn(
  context: JobContext,
  { access, prompt }: Exchange,
  cli: Agent,
  agent: Task["agent"],
  conversation: Turn["conversation"],
): Promise<TurnResult & { hadWorked: boolean }> {
  const { task, settings, mirror, workspace, host, signal } = context;
  const folder = workspace.agentFolder;
  const isReading = access === "read";
  const { pictures, readable, ...brief } = await prepareBrief(context, cli, conversation);
  const steering = steer(context, brief.notes);
  const services = await planServices(context, folder, isReading ? {} : settings.services);
  const env = withTools(isReading ? context.envBeforeApproval : context.env, host.places.tools, settings);
  const canInvestigate =
    isReading &&
    cli.canInvestigate === true &&
    task.machine.mayInvestigate &&
    host.runner.containment.isIsolated;

  let denials: Denial[] = [];
  let hadWorked = false;
  const emit: Turn["emit"] = async (event) => {
    if (event.type === "tool_denied" && event.grant) {
      const { redact } = context.redactor;
      const grant = { ...event.grant, entry: redact(event.grant.entry) };
      denials = distinctDenials([...denials, { tool: event.tool, summary: redact(event.summary), grant }]);
    }
    hadWorked ||= event.type === "tool_call";
    if (fromModel.includes(event.type)) await steering.promptWasRead();
    return context.emit(event);
  };
  let lastRun = null as RunResult | null;

  // The adapter gets ready meanwhile. Nothing is run before this is stored.
  const announced = context.report({
    type: "start_agent",
    agent,
    conversation: conversation.id,
    forkOf: conversation.forkOf?.id,
  });
  announced.catch(() => {});
  const known = task.machine.conversation;

  const investigation = canInvestigate
    ? openInvestigation(context, { folder, readable, env: withoutSecrets(env, context.redactor) })
    : null;
  const turn: Turn = {
    ...{ access, folder, readable, conversation, steering, emit, env, signal },
    prompt: prompt(task, { ...brief, canInvestigate }),
    pictures: agent.lacks?.includes("pictures") ? [] : pictures,
    investigate: investigation?.run,
    readApproved: (paths) => readApprovedFiles(mirror, task, paths),
    nameConversation: (id) => context.report({ type: "name_conversation", conversation: id }),
    model: (isReading ? settings.planModel : null) ?? settings.model,
    effort: (isReading ? settings.planEffort : task.machine.spent.raisedEffort) ?? settings.effort,
    budgetUsd: settings.budgetUsd - (task.costUsd ?? 0),
    tokens: {
      inConversation: (known?.id === conversation.id && known.tokens) || 0,
      left: settings.budgetTokens - (task.tokens ?? 0),
    },
    limits: limitsFor(settings, "agent"),
    settings: {
      ...settings,
      allowTools: [...settings.allowTools, ...readable.map((path) => `Read(/${path})`)],
    },
    async run(command, limits) {
      await announced;
      const view = { hidden: [], writable: [], readOnly: [...(command.view?.readOnly ?? []), ...readable] };
      lastRun = await context.runAgent(services.wrap({ ...command, view }), limits);
      return lastRun;
    },
  };
  const result = { ...(await cli.takeTurn(turn).finally(investigation?.close)), hadWorked };
  await announced;
  const { conversationCostUsd, conversationTokens } = result;
  if (conversationCostUsd !== null) await context.report({ type: "report_cost", conversationCostUsd });
  else if (conversationTokens) await context.report({ type: "report_tokens", conversationTokens });
  if (denials.length > 0) await context.report({ type: "record_denials", denials });
  if ("finalMessage" in result) await steering.promptWasRead();
  if (result.point && !isReading && (!signal.aborted || context.task.isPausing))
    await context.report({ type: "mark_conversation", point: result.point });
  signal.throwIfAborted();
  const trouble = lastRun && (await services.findTrouble(lastRun));
  if (!trouble) return result;
  const message = `${trouble.summary}\n${trouble.log}`;
  if (!trouble.wasReady) return { ...result, ...{ failure: { kind: "setup", message } } };
  await context.emit({ type: "notice", text: message });
  return result;
}

function afterMessage(message: string, earlierMessages: string[]): Completed | JobResult {
  const sentinel = parseSentinel(message);
  const text = cutMiddle(joinPlan(earlierMessages, sentinel.text), maxTextBytes);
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

function afterFailure(task: TaskRecord, failure: AgentFailure, hadWorked: boolean): JobResult {
  const now = Date.now();
  const outage = {
    type: "report_outage",
    at: new Date(now).toISOString(),
    message: failure.message,
    hadWorked,
  } as const;
  switch (failure.kind) {
    case "rate_limit": {
      const reset = failure.until === null ? 0 : Date.parse(failure.until);
      // A limit with no reset ahead may be a spent balance, which no wait lifts, so its tries are counted.
      if (reset < now - resetMs.staleAfter) return outage;
      const until = new Date(Math.max(reset, now + resetMs.soonest)).toISOString();
      return { type: "wait_for_rate_limit", until };
    }
    case "outage":
      return outage;
    case "budget":
      return { type: "park", ...budgetSpent(task) };
    case "setup":
      return { type: "park", reason: "setup", message: failure.message };
    default:
      return { type: "park", reason: "agent_error", message: failure.message };
  }
}
