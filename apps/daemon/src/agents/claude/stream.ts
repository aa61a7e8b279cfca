import type { AgentEvent } from "@shonin/core/agent/events";
import type { RateWindow } from "@shonin/core/api/accounts";
import { createMessages, type Messages } from "../answer.ts";
import {
  type ApiError,
  type AssistantMessage,
  type Message,
  parseMessage,
  type RateLimitInfo,
  type ResultMessage,
  type SystemMessage,
  type UserMessage,
} from "./messages.ts";
import { createToolCalls, type ToolCalls } from "./tool-calls.ts";

/** What the CLI has said so far that bears on how the turn ends. */
export type Stream = {
  result: ResultMessage | null;
  /** What the conversation had cost at an earlier result, which a person's message has reopened. */
  earlierCostUsd: number | null;
  /** The id of the model's latest message. */
  point: string | null;
  hasStarted: boolean;
  messages: Messages;
  /** The last message ran into the output limit, and the next goes on where it stopped. */
  isCutOff: boolean;
  activity: "thinking" | "compacting" | null;
  /** The API error that the CLI's latest message reported. */
  apiError: ApiError | null;
  /** When a usage limit that is in force resets, in seconds since 1970. */
  resetsAt: number | null;
  windows: Map<string, RateWindow>;
  isLoginRefused: boolean;
  stderrTail: string;
  calls: ToolCalls;
};

const BINARY_DATA = /"(data|base64)":"[\w+/=]{256}[\w+/=]*/g;
const OUTPUT_LIMIT = /^Output token limit hit/;
/** A piece that starts so cannot be the rest of a line. */
const LINE_START = /^(#+ |[-*] |\d+\. |```|SHONIN: )/;

export function startStream(): Stream {
  const calls = createToolCalls();
  return {
    result: null,
    earlierCostUsd: null,
    point: null,
    hasStarted: false,
    messages: createMessages(),
    isCutOff: false,
    activity: null,
    apiError: null,
    resetsAt: null,
    windows: new Map(),
    isLoginRefused: false,
    stderrTail: "",
    calls,
  };
}

/** A message that came during the final answer gets one of its own, which replaces that. */
export function reopen(stream: Stream): void {
  if (!stream.result) return;
  stream.earlierCostUsd = stream.result.total_cost_usd ?? null;
  stream.result = null;
  stream.messages = createMessages();
}

export function readStdoutLine(
  stream: Stream,
  line: string,
  message: Message | undefined = parseMessage(line),
): AgentEvent[] {
  switch (message?.type) {
    case "system":
      return readSystem(stream, message);
    case "assistant":
      return readAssistant(stream, message);
    case "user":
      return readUser(stream, message);
    case "rate_limit_event": {
      const { status, resetsAt = null } = message.rate_limit_info;
      stream.resetsAt = status === "rejected" ? resetsAt : null;
      for (const window of windowsIn(message.rate_limit_info)) stream.windows.set(window.name, window);
      return [];
    }
    case "result":
      stream.result = message;
      return stream.calls.finished(message);
    case undefined:
      return raw(line);
    default:
      return [];
  }
}

function readSystem(stream: Stream, message: SystemMessage): AgentEvent[] {
  switch (message.subtype) {
    case "init": {
      stream.hasStarted = true;
      const credentials = message.apiKeySource === "none" ? null : (message.apiKeySource ?? null);
      return [{ type: "agent_session", model: message.model ?? null, credentials }];
    }
    case "model_fallback":
      return [{ type: "agent_session", model: message.fallback_model, credentials: null }];
    case "informational":
      return [{ type: "agent_stderr", text: message.content }];
    case "thinking_tokens":
      return begin(stream, "thinking");
    case "status":
      return begin(stream, message.status === "compacting" ? "compacting" : null);
    case "api_retry": {
      const { attempt, error_status: status = null, error = "unknown" } = message;
      // The first retry comes within a second and may carry a refreshed token. The other nine take three minutes.
      if (status === 401 && attempt > 1) stream.isLoginRefused = true;
      return [{ type: "agent_retry", attempt, status, error }];
    }
    default:
      return [];
  }
}

/** The CLI prints a line for every few tokens of one stretch. */
function begin(stream: Stream, activity: Stream["activity"]): AgentEvent[] {
  const isNew = activity !== stream.activity;
  stream.activity = activity;
  return activity && isNew ? [{ type: "agent_activity", activity }] : [];
}

/** Besides tool results, these are the CLI's own words to the model. */
function readUser(stream: Stream, message: UserMessage): AgentEvent[] {
  if (!message.parent_tool_use_id) {
    stream.isCutOff ||= message.message.content.some(({ text = "" }) => OUTPUT_LIMIT.test(text));
    if (!stream.isCutOff) stream.messages.end();
  }
  return stream.calls.returned(message);
}

function readAssistant(stream: Stream, message: AssistantMessage): AgentEvent[] {
  stream.activity = null;
  if (!message.parent_tool_use_id) keepMessage(stream, message);
  return message.message.content.flatMap((block): AgentEvent[] => {
    if (block.type === "tool_use") return [stream.calls.called(block.id, block.name, block.input)];
    if (block.type === "thinking")
      return block.thinking ? [{ type: "agent_thinking", text: block.thinking }] : [];
    if (block.type === "redacted_thinking") return [];
    // The CLI words an API error as a message from the model.
    return [{ type: message.error ? "agent_stderr" : "agent_text", text: block.text }];
  });
}

function keepMessage(stream: Stream, { uuid, error, api_error_params, message }: AssistantMessage): void {
  if (uuid && !error) stream.point = uuid;
  stream.apiError = error ? { name: error, ...api_error_params } : null;
  for (const block of error ? [] : message.content) {
    if (block.type === "text" && stream.isCutOff)
      stream.messages.add(block.text, LINE_START.test(block.text) ? "\n" : "");
    else if (block.type === "text") stream.messages.add(block.text);
    if (block.type === "text" || block.type === "tool_use") stream.isCutOff = false;
  }
}

/** The status is that of the one window that the event is about. */
function windowsIn({ status, rateLimitType, unifiedWindows = {}, ...main }: RateLimitInfo): RateWindow[] {
  const windows = { ...unifiedWindows };
  if (rateLimitType) windows[rateLimitType] = { ...windows[rateLimitType], ...main };
  return Object.entries(windows).map(([name, { utilization, resetsAt }]) => ({
    name,
    status: name === rateLimitType ? status : null,
    used: utilization ?? null,
    resetsAt: resetsAt === undefined ? null : new Date(resetsAt * 1000).toISOString(),
    seenAt: new Date().toISOString(),
  }));
}

function raw(line: string): AgentEvent[] {
  return line.trim() === ""
    ? []
    : [{ type: "agent_raw", text: line.replace(BINARY_DATA, '"$1":"[left out]') }];
}
