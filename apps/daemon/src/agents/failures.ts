import type { AgentFailure } from "@shonin/core/agent/events";
import { formatDuration } from "@shonin/core/project/units";
import { diagnose } from "@shonin/core/run/diagnose";
import type { RunResult } from "@shonin/core/run/result";
import type { Turn } from "./agent.ts";
import type { Supervised } from "./supervise.ts";

export const BUDGET_SPENT: AgentFailure = { kind: "budget", message: "The task's budget is spent." };

/** A failure that is not of the CLI's own making: a cancel, a limit, or a program that never started. */
export function failureOfRun(cli: string, turn: Turn, run: RunResult): AgentFailure | null {
  if (turn.signal.aborted) return { kind: "cancelled", message: "The turn was cancelled." };
  const diagnosis = diagnose(cli, run, turn.limits);
  if (run.ending === "out_of_memory") return { kind: "error", message: `${diagnosis} Raise \`memory\`.` };
  if (run.ending === "timed_out") return { kind: "error", message: `${diagnosis} Raise \`agentTimeout\`.` };
  return run.ending === "not_started" ? { kind: "setup", message: diagnosis } : null;
}

/** What the API will not take stays in the conversation, so that every later turn would fail too. */
export function rejected({ conversation }: Turn, message: string): AgentFailure {
  return { kind: conversation.isNew ? "error" : "conversation_lost", message };
}

/** For a CLI that gave no result. Null if it ended by itself. */
export function whyStopped(cli: string, { run, silentMs }: Supervised): AgentFailure | null {
  if (silentMs !== null)
    return {
      kind: "error",
      message: `${cli} said nothing for ${formatDuration(silentMs)}, and was stopped.`,
    };
  return run.ending === "cancelled" ? { kind: "cancelled", message: "The turn was stopped." } : null;
}

export function exitedWithoutResult(cli: string, { exitCode }: RunResult, lastWords: string): AgentFailure {
  const cause = `${cli} exited with code ${exitCode} and gave no result.`;
  return { kind: "error", message: lastWords ? `${cause}\n${lastWords}` : cause };
}
