import type { AgentFailure } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { exitedWithoutResult, failureOfRun, whyStopped } from "../failures.ts";
import type { Supervised } from "../supervise.ts";
import { type Install, loginAdvice } from "./install.ts";
import type { Stream } from "./stream.ts";

type Finished = Supervised & { install: Install; turn: Turn; stream: Stream };

const RATE_LIMITED = /status:? (429|529)\b|hit your usage limit|at capacity|rate limit (reached|exceeded)/i;
const LOGIN_REFUSED = /status:? 401\b|^Missing environment variable|(log|sign) in again/i;
const RESET = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;

export function failureOf(finished: Finished): AgentFailure | null {
  const { turn, run, stream, install } = finished;
  const failure = failureOfRun("Codex", turn, run);
  if (failure) return failure;
  if (!stream.result) return noResult(finished);
  return stream.result.error === null ? null : classify(stream.result.error, install);
}

/** Codex gives its errors as text alone. Only its own words come here, and never the model's. */
function classify(message: string, install: Install): AgentFailure {
  if (RATE_LIMITED.test(message)) return { kind: "rate_limit", until: resetTime(message), message };
  if (LOGIN_REFUSED.test(message))
    return { kind: "setup", message: `Codex has no working login: ${message}\n${loginAdvice(install)}` };
  if (/^Quota exceeded/.test(message))
    return { kind: "setup", message: `The account cannot be billed: ${message}` };
  return { kind: /ran out of room/.test(message) ? "conversation_lost" : "error", message };
}

/** It is in local time, cut to the minute, and has no date if it is today. */
function resetTime(message: string): string | null {
  const [, day, year, time] = RESET.exec(message) ?? [];
  const at = time ? Date.parse(`${day ? `${day}${year}` : new Date().toDateString()} ${time}`) + 60_000 : 0;
  return at > Date.now() ? new Date(at).toISOString() : null;
}

function noResult({ turn, stream, run, silentMs }: Finished): AgentFailure {
  const stopped = whyStopped("Codex", { run, silentMs });
  if (stopped) return stopped;
  if (!turn.conversation.isNew && stream.threadId === null && /thread\/resume/.test(stream.stderrTail))
    return { kind: "conversation_lost", message: stream.stderrTail };
  return exitedWithoutResult("Codex", run, stream.stderrTail);
}
