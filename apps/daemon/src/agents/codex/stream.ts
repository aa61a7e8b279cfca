import type { AgentEvent } from "@shonin/core/agent/events";
import { printJson } from "@shonin/core/text/json";
import { summaryOf } from "../summary.ts";
import { type CallItem, type Item, parseMessage } from "./messages.ts";

/** What the CLI has said so far that bears on how the turn ends. */
export type Stream = {
  threadId: string | null;
  result: { error: string | null } | null;
  /** Empty once a tool call has followed it: what came before the call is not the last word. */
  lastMessage: string;
  stderrTail: string;
  openCalls: Set<string>;
  /** Codex counts its items from 0 in each run, and a transcript spans many. */
  idPrefix: string;
};

type Call = { tool: string; summary: string; input: unknown; output: string };

const SHELL_WRAPPER = /^\S*sh -l?c (?:'([^']*)'|"([^"\\]*)"|([^\s'"]+))$/;

export function startStream(idPrefix: string): Stream {
  return { threadId: null, result: null, lastMessage: "", stderrTail: "", openCalls: new Set(), idPrefix };
}

export function readStdoutLine(stream: Stream, line: string): AgentEvent[] {
  const message = parseMessage(line);
  switch (message?.type) {
    case "thread.started":
      stream.threadId = message.thread_id;
      return [];
    case "item.started":
    case "item.completed":
      return readItem(stream, message.item, message.type === "item.completed");
    case "turn.completed":
    case "turn.failed":
      stream.result = { error: "error" in message ? message.error.message : null };
      return [];
    // Not fatal by itself: it also tells of each retry.
    case "error":
      return [{ type: "agent_stderr", text: message.message }];
    case undefined:
      return line.trim() === "" ? [] : [{ type: "agent_raw", text: line }];
    default:
      return [];
  }
}

function readItem(stream: Stream, item: Item, isComplete: boolean): AgentEvent[] {
  if ("id" in item) return readCall(stream, item, isComplete);
  if (!isComplete) return [];
  if (item.type === "error") return [{ type: "agent_stderr", text: item.message }];
  if (item.type === "reasoning") return [{ type: "agent_thinking", text: item.text }];
  stream.lastMessage = item.text;
  return [{ type: "agent_text", text: item.text }];
}

function readCall(stream: Stream, item: CallItem, isComplete: boolean): AgentEvent[] {
  const id = `${stream.idPrefix}-${item.id}`;
  const { tool, summary, input, output } = describeCall(item);
  const events: AgentEvent[] = [];
  if (!stream.openCalls.has(id)) {
    stream.openCalls.add(id);
    stream.lastMessage = "";
    events.push({ type: "tool_call", id, tool, summary: summaryOf(summary), input: printJson(input) });
  }
  if (isComplete) {
    stream.openCalls.delete(id);
    events.push({
      type: "tool_result",
      id,
      text: output,
      isError: (item.status ?? "completed") !== "completed",
    });
  }
  return events;
}

function describeCall(item: CallItem): Call {
  switch (item.type) {
    case "command_execution": {
      const command = SHELL_WRAPPER.exec(item.command)?.slice(1).join("") ?? item.command;
      return { tool: "Bash", summary: command, input: { command }, output: item.aggregated_output };
    }
    case "file_change": {
      const { changes } = item;
      const output = changes.map(({ kind, path }) => `${kind} ${path}`).join("\n");
      return {
        tool: "Edit",
        summary: changes.map(({ path }) => path).join(", "),
        input: { changes },
        output,
      };
    }
    case "mcp_tool_call": {
      const parts = item.result?.content.map((part) => part.text ?? `[${part.type}]`) ?? [];
      const output = item.error?.message ?? parts.join("\n");
      return { tool: `mcp__${item.server}__${item.tool}`, summary: "", input: item.arguments ?? {}, output };
    }
    case "web_search":
      return { tool: "WebSearch", summary: item.query, input: { query: item.query }, output: "" };
  }
}
