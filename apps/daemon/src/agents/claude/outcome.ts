import type { AgentFailure, TurnResult } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { BUDGET_SPENT, exitedWithoutResult, failureOfRun, whyStopped } from "../failures.ts";
import type { Supervised } from "../supervise.ts";
import { loginAdvice } from "./environment.ts";
import type { ResultMessage } from "./messages.ts";
import type { Stream } from "./stream.ts";

export type Finished = Supervised & { turn: Turn; stream: Stream };

/** Only structured fields decide: the agent's prose may well be about rate limits or logins. */
export function outcomeOf(finished: Finished): TurnResult {
  const { result, windows } = finished.stream;
  const failure =
    failureOfRun("Claude Code", finished.turn, finished.run) ??
    (result ? failureOfResult(result, finished) : noResult(finished));
  // A CLI that never opened the conversation reports its cost as 0.
  const conversationCostUsd = result?.num_turns === 0 ? null : (result?.total_cost_usd ?? null);
  const reported = { conversationCostUsd, ...(windows.size > 0 && { windows: [...windows.values()] }) };
  return failure ? { ...reported, failure } : { ...reported, finalMessage: result?.result ?? "" };
}

function failureOfResult(result: ResultMessage, { turn, stream }: Finished): AgentFailure | null {
  // An API error arrives with the subtype "success".
  if (!result.is_error && result.subtype === "success") return null;
  const message = result.result || result.errors?.join("\n") || `Claude Code ended with ${result.subtype}.`;
  const status = result.api_error_status;
  if (result.subtype === "error_max_budget_usd") return BUDGET_SPENT;
  if (result.terminal_reason === "prompt_too_long" || isConversationMissing(result, turn))
    return { kind: "conversation_lost", message };
  if (status === 429 || status === 529 || stream.apiError === "rate_limit") {
    const until = stream.resetsAt === null ? null : new Date(stream.resetsAt * 1000).toISOString();
    return { kind: "rate_limit", until, message };
  }
  if (status === 401 || stream.apiError === "authentication_failed") return loginFailure(turn, status);
  if (stream.apiError === "billing_error")
    return {
      kind: "setup",
      message: `The account cannot be billed: ${message}. Add credit, or change the login.`,
    };
  if (stream.apiError === "model_not_found")
    return { kind: "setup", message: `${message} Set \`model\` to one that this account can use.` };
  return { kind: "error", message };
}

function isConversationMissing(result: ResultMessage, turn: Turn): boolean {
  if (result.startup_failure_reason) return result.startup_failure_reason === "resume_target_not_found";
  // Older versions give no reason.
  return !turn.conversation.isNew && result.subtype === "error_during_execution" && result.num_turns === 0;
}

function noResult({ turn, stream, run, silentMs }: Finished): AgentFailure {
  if (stream.isLoginRefused) return loginFailure(turn, 401);
  const stopped = whyStopped("Claude Code", { run, silentMs });
  if (stopped) return stopped;
  // This happens when a turn that crashed is run again, and the CLI prints no JSON for it.
  if (stream.stderrTail.endsWith(`Session ID ${turn.conversation.id} is already in use.`))
    return { kind: "conversation_lost", message: stream.stderrTail };
  return exitedWithoutResult("Claude Code", run, stream.stderrTail);
}

function loginFailure(turn: Turn, status: number | undefined): AgentFailure {
  const cause = status
    ? `Claude Code's login was refused (HTTP ${status}).`
    : "Claude Code is not logged in.";
  return { kind: "setup", message: `${cause} ${loginAdvice(turn.env)}` };
}
