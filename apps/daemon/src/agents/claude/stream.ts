import type { AgentEvent } from "@shonin/core/agent/events";
import type { RateWindow } from "@shonin/core/api/accounts";
import {
  type AssistantMessage,
  parseMessage,
  type RateLimitInfo,
  type ResultMessage,
  type SystemMessage,
} from "./messages.ts";
import { createToolCalls, type ToolCalls } from "./tool-calls.ts";

/** What the CLI has said so far that bears on how the turn ends. */
export type Stream = {
  result: ResultMessage | null;
  /** The CLI's name for the API error that its latest message reported. */
  apiError: string | null;
  /** When a usage limit that is in force resets, in seconds since 1970. */
  resetsAt: number | null;
  windows: Map<string, RateWindow>;
  isLoginRefused: boolean;
  stderrTail: string;
  calls: ToolCalls;
};

const BINARY_DATA = /"(data|base64)":"[\w+/=]{256}[\w+/=]*/g;

export function startStream(): Stream {
  const calls = createToolCalls();
  return {
    result: null,
    apiError: null,
    resetsAt: null,
    windows: new Map(),
    isLoginRefused: false,
    stderrTail: "",
    calls,
  };
}

export function readStdoutLine(stream: Stream, line: string): AgentEvent[] {
  const message = parseMessage(line);
  switch (message?.type) {
    case "system":
      return readSystem(stream, message);
    case "assistant":
      return readAssistant(stream, message);
    case "user": {
      const events = stream.calls.returned(message);
      return events.length > 0 ? events : raw(line);
    }
    case "rate_limit_event": {
      const { status, resetsAt = null } = message.rate_limit_info;
      stream.resetsAt = status === "rejected" ? resetsAt : null;
      for (const window of windowsIn(message.rate_limit_info)) stream.windows.set(window.name, window);
      return [];
    }
    case "result":
      stream.result = message;
      return stream.calls.finished(message);
    default:
      return raw(line);
  }
}

function readSystem(stream: Stream, message: SystemMessage): AgentEvent[] {
  if (message.subtype === "init") {
    const credentials = message.apiKeySource === "none" ? null : (message.apiKeySource ?? null);
    return [{ type: "agent_session", model: message.model ?? null, credentials }];
  }
  // A denial's tool result follows, and says the same. The other is for the CLI's own screen.
  if (message.subtype !== "api_retry") return [];
  const { attempt, error_status: status = null, error = "unknown" } = message;
  // The first retry comes within a second and may carry a refreshed token. The other nine take three minutes.
  if (status === 401 && attempt > 1) stream.isLoginRefused = true;
  return [{ type: "agent_retry", attempt, status, error }];
}

function readAssistant(stream: Stream, message: AssistantMessage): AgentEvent[] {
  if (!message.parent_tool_use_id) stream.apiError = message.error ?? null;
  return message.message.content.flatMap((block): AgentEvent[] => {
    if (block.type === "tool_use") return [stream.calls.called(block.id, block.name, block.input)];
    if (block.type === "thinking")
      return block.thinking ? [{ type: "agent_thinking", text: block.thinking }] : [];
    // The CLI words an API error as a message from the model.
    return [{ type: message.error ? "agent_stderr" : "agent_text", text: block.text }];
  });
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
