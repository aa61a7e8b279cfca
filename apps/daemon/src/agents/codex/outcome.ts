import type { AgentFailure } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { BUDGET_SPENT, exitedWithoutResult, failureOfRun, rejected, whyStopped } from "../failures.ts";
import type { Supervised } from "../supervise.ts";
import { type Install, loginAdvice } from "./install.ts";
import type { Stream } from "./stream.ts";

type Finished = Supervised & { install: Install; turn: Turn; stream: Stream };

const RATE_LIMITED = /status:? 429\b|hit your usage limit|rate limit (reached|exceeded)/i;
const LOGIN_REFUSED = /status:? 401\b|^Missing environment variable|(log|sign) in again/i;
const ONE_MODEL = /hit your usage limit for /i;
const OUTAGE =
  /status:? 5\d\d\b|stream disconnected|error sending request|connection failed|high demand|at capacity|request timed out/i;
const REJECTED = /status:? (400|413|422)\b|invalid_request_error|invalid.prompt|flagged/i;
const RESET = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;

export function failureOf(finished: Finished): AgentFailure | null {
  const { turn, run, stream } = finished;
  const failure = failureOfRun("Codex", turn, run);
  if (failure) return failure;
  if (!stream.result) return noResult(finished);
  return stream.result.error === null ? null : classify(stream.result.error, finished);
}

export function isOverBudget({ tokens }: Turn, stream: Stream): boolean {
  return stream.tokens - tokens.inConversation >= tokens.left;
}

/** Codex gives its errors as text alone. Only its own words come here, and never the model's. */
function classify(message: string, { install, turn }: Finished): AgentFailure {
  if (RATE_LIMITED.test(message))
    return { kind: "rate_limit", until: resetTime(message), message, isForOneModel: ONE_MODEL.test(message) };
  if (LOGIN_REFUSED.test(message))
    return { kind: "setup", message: `Codex has no working login: ${message}\n${loginAdvice(install)}` };
  if (/^Quota exceeded/.test(message))
    return { kind: "setup", message: `The account cannot be billed: ${message}` };
  if (/ran out of room/.test(message)) return { kind: "conversation_lost", message };
  if (OUTAGE.test(message)) return { kind: "outage", message };
  return REJECTED.test(message) ? rejected(turn, message) : { kind: "error", message };
}

/** It is in local time, cut to the minute, and has no date if it is today. */
function resetTime(message: string): string | null {
  const [, day, year, time] = RESET.exec(message) ?? [];
  const at = time ? Date.parse(`${day ? `${day}${year}` : new Date().toDateString()} ${time}`) + 60_000 : 0;
  return at > Date.now() ? new Date(at).toISOString() : null;
}

function noResult({ turn, stream, run, silentMs }: Finished): AgentFailure {
  if (isOverBudget(turn, stream)) return BUDGET_SPENT;
  const stopped = whyStopped("Codex", { run, silentMs });
  if (stopped) return stopped;
  if (!turn.conversation.isNew && stream.threadId === null && /thread\/resume/.test(stream.stderrTail))
    return { kind: "conversation_lost", message: stream.stderrTail };
  return exitedWithoutResult("Codex", run, stream.stderrTail);
}
