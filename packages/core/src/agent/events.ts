import type { RateWindow } from "../api/accounts.ts";
import type { Grant } from "../api/task.ts";

/** What any agent CLI can say while it works. These become the task's transcript, and never drive its state. */
export type AgentEvent =
  | { type: "agent_session"; model: string | null; credentials: string | null }
  | { type: "agent_text"; text: string }
  | { type: "agent_thinking"; text: string }
  /** The start of a stretch in which the agent may say nothing for minutes. */
  | { type: "agent_activity"; activity: "thinking" | "compacting" }
  /** `summary` is one line for a person: the command, the path or the pattern. `input` is JSON text. */
  | { type: "tool_call"; id: string; tool: string; summary: string; input: string }
  | { type: "tool_result"; id: string; text: string; isError: boolean }
  /** `fix` names the setting that would allow the call, where one would. */
  | { type: "tool_denied"; tool: string; summary: string; reason: string; fix: string | null; grant?: Grant }
  | { type: "agent_retry"; attempt: number; status: number | null; error: string }
  | { type: "agent_stderr"; text: string }
  /** A line that this version does not understand, as it came. */
  | { type: "agent_raw"; text: string };

export type AgentFailure =
  /** The provider refuses work for now. `until` is an ISO time, where it gave one. */
  | { kind: "rate_limit"; until: string | null; message: string; isForOneModel?: boolean }
  /** The provider is down, or cannot be reached. */
  | { kind: "outage"; message: string }
  | { kind: "budget"; message: string }
  /** The conversation cannot go on: it is gone, has outgrown the model, or is rejected. A fresh one may work. */
  | { kind: "conversation_lost"; message: string }
  /** The program is missing, not logged in, or out of credit. The message names the fix. */
  | { kind: "setup"; message: string }
  | { kind: "cancelled"; message: string }
  | { kind: "error"; message: string };

export type TurnResult = {
  /** Dollars that the whole conversation has cost so far, or null where the agent did not say. */
  conversationCostUsd: number | null;
  /** Its uncached input and its output so far, from an agent that reports no dollars. */
  conversationTokens?: number;
  /** Where the turn ended, from an agent that can fork its conversation there. */
  point?: string;
  /** The account's rate-limit windows, where the agent reported any. */
  windows?: RateWindow[];
} & (Answer | { failure: AgentFailure });

export type Answer = {
  finalMessage: string;
  /** What the agent said before that in a `read` turn, oldest first. */
  earlierMessages?: string[];
};
