import type { StopReason } from "@agentclientprotocol/sdk";
import type { AgentFailure } from "@shonin/core/agent/events";
import { formatDuration } from "@shonin/core/project/units";
import { z } from "zod";
import type { Turn } from "../agent.ts";
import { exitedWithoutResult, rejected, whyStopped } from "../failures.ts";
import type { Supervised } from "../supervise.ts";
import type { Launch } from "./launch.ts";

/** Ends a turn from within the exchange. */
export class TurnFailure extends Error {
  readonly failure: AgentFailure;
  constructor(kind: Exclude<AgentFailure["kind"], "rate_limit">, message: string) {
    super(message);
    this.failure = { kind, message };
  }
}

const AUTH_REQUIRED = -32000;
const SHELL_CANNOT_RUN = [126, 127];
const rpcError = z.object({ code: z.number().optional(), message: z.string(), data: z.unknown().optional() });

export function failureOfStop(reason: StopReason, { title }: Launch, turn: Turn): AgentFailure | null {
  if (reason === "end_turn") return null;
  if (reason === "max_tokens") return { kind: "conversation_lost", message: `${title} ran out of tokens.` };
  if (reason === "refusal") return rejected(turn, `${title} refused to go on.`);
  const why: Partial<Record<string, string>> = {
    max_turn_requests: "reached its limit of model requests, or found itself in a loop",
    cancelled: "cancelled its own turn",
  };
  return {
    kind: "error",
    message: `${title} ${why[reason] ?? `stopped for an unknown reason, "${reason}"`}.`,
  };
}

/**
 * The protocol has a code for a missing login only. Some agents put the HTTP status in its place, and the rest
 * leave the provider's words. Only the error is read: the agent's prose may well be about rate limits.
 */
export function failureOfError(error: unknown, { title, loginAdvice }: Launch, turn: Turn): AgentFailure {
  if (error instanceof TurnFailure) return error.failure;
  const code = rpcError.safeParse(error).data?.code;
  const said = describeError(error);
  if (code === 429 || /rate.?limit|too many requests|RESOURCE_EXHAUSTED/i.test(said))
    return { kind: "rate_limit", until: null, message: said };
  if (
    code === AUTH_REQUIRED ||
    code === 401 ||
    /API.key.(not valid|invalid)|invalid.API.key|unauthorized/i.test(said)
  )
    return { kind: "setup", message: `${title} has no login that works. ${loginAdvice}\n${said}` };
  const message = `${title} failed: ${said}`;
  if (/^5\d\d$/.test(String(code)) || /fetch failed|ECONN(RESET|REFUSED)|ETIMEDOUT|ENOTFOUND/.test(said))
    return { kind: "outage", message };
  return code === 400 ? rejected(turn, message) : { kind: "error", message };
}

export function noSession({ title }: Launch, ms: number, tail: string): AgentFailure {
  const cause = `${title} opened no Agent Client Protocol session in ${formatDuration(ms)}, and was stopped.`;
  return { kind: "setup", message: `${cause} Check that this command speaks it.\n${tail}`.trim() };
}

export function noResult(
  { run, silentMs }: Supervised,
  { title }: Launch,
  hasGreeted: boolean,
  tail: string,
): AgentFailure {
  const stopped = whyStopped(title, { run, silentMs });
  if (stopped) return stopped;
  if (hasGreeted) return exitedWithoutResult(title, run, tail);
  const exited = `${title} exited with code ${run.exitCode}`;
  const fix = SHELL_CANNOT_RUN.includes(run.exitCode ?? 0)
    ? "Install it, or correct the command."
    : "Check that this command and version speak it.";
  return {
    kind: "setup",
    message: `${exited} before it spoke the Agent Client Protocol. ${fix}\n${tail}`.trim(),
  };
}

export function describeError(error: unknown): string {
  const { message = String(error), data } = rpcError.safeParse(error).data ?? {};
  return (data ? `${message} ${JSON.stringify(data)}` : message).slice(0, 2000).toWellFormed();
}
