import type { AgentFailure, Answer, TurnResult } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { BUDGET_SPENT, exitedWithoutResult, failureOfRun, rejected, whyStopped } from "../failures.ts";
import type { Supervised } from "../supervise.ts";
import { loginAdvice } from "./environment.ts";
import type { ResultMessage } from "./messages.ts";
import type { Stream } from "./stream.ts";

export type Finished = Supervised & { turn: Turn; stream: Stream };

const REJECTIONS = [400, 413, 422];
const ONE_MODEL = /_(opus|sonnet|haiku)$/;

/** Only structured fields decide: the agent's prose may well be about rate limits or logins. */
export function outcomeOf(finished: Finished): TurnResult {
  const { result, windows, point, earlierCostUsd } = finished.stream;
  const failure =
    failureOfRun("Claude Code", finished.turn, finished.run) ??
    (result && !isInterrupted(result, finished) ? failureOfResult(result, finished) : noResult(finished));
  // A CLI that never opened the conversation reports its cost as 0.
  const conversationCostUsd = (result?.num_turns === 0 ? null : result?.total_cost_usd) ?? earlierCostUsd;
  const reported = {
    conversationCostUsd,
    ...(point && { point }),
    ...(windows.size > 0 && { windows: [...windows.values()] }),
  };
  return failure ? { ...reported, failure } : { ...reported, ...answerOf(finished) };
}

/** The result holds only the last piece of the last message. */
function answerOf({ turn, stream: { result, messages } }: Finished): Answer {
  const lastPiece = result?.result ?? "";
  if (messages.last().trim().endsWith(lastPiece.trim())) return messages.answer(turn.access);
  messages.end();
  return { ...messages.answer(turn.access), finalMessage: lastPiece };
}

function isInterrupted({ is_error }: ResultMessage, { stream, silentMs }: Finished): boolean {
  return is_error && (stream.isLoginRefused || silentMs !== null);
}

function failureOfResult(result: ResultMessage, { turn, stream }: Finished): AgentFailure | null {
  // An API error arrives with the subtype "success".
  if (!result.is_error && result.subtype === "success") return null;
  const message = result.result || result.errors?.join("\n") || `Claude Code ended with ${result.subtype}.`;
  const status = result.api_error_status;
  if (result.subtype === "error_max_budget_usd") return BUDGET_SPENT;
  if (result.terminal_reason === "prompt_too_long" || isConversationMissing(result, turn))
    return { kind: "conversation_lost", message };
  const error = stream.apiError?.name;
  if (result.api_error_code === "credits_required") {
    const said = stream.apiError?.server_message ?? message;
    return {
      kind: "setup",
      message: `${said}\nWaiting does not help. Buy credits, or change \`model\` or the account.`,
    };
  }
  if (status === 429 || error === "rate_limit") return rateLimit(stream, message);
  if (status === 401 || error === "authentication_failed") return loginFailure(turn, status);
  if (error === "billing_error")
    return {
      kind: "setup",
      message: `The account cannot be billed: ${message}. Add credit, or change the login.`,
    };
  if (error === "model_not_found")
    return { kind: "setup", message: `${message} Set \`model\` to one that this account can use.` };
  // A lost connection is a `server_error` with no status.
  if (error === "server_error" || (status ?? 0) >= 500) return { kind: "outage", message };
  if (result.stop_reason === "refusal" || error === "invalid_request" || REJECTIONS.includes(status ?? 0))
    return rejected(turn, message);
  return { kind: "error", message };
}

function rateLimit({ resetsAt, apiError, windows }: Stream, message: string): AgentFailure {
  const until = resetsAt === null ? null : new Date(resetsAt * 1000).toISOString();
  const isForOneModel =
    apiError?.limit_kind === "model" ||
    [...windows.values()].some(({ name, status }) => status === "rejected" && ONE_MODEL.test(name));
  return { kind: "rate_limit", until, message, ...(isForOneModel && { isForOneModel }) };
}

function isConversationMissing(result: ResultMessage, turn: Turn): boolean {
  if (turn.conversation.forkOf && result.num_turns === 0) return true;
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
