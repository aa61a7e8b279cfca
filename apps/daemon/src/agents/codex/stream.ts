import type { AgentEvent } from "@shonin/core/agent/events";
import { printJson } from "@shonin/core/text/json";
import { createMessages, type Messages } from "../answer.ts";
import { summaryOf } from "../summary.ts";
import { type CallItem, type Item, parseMessage } from "./messages.ts";

/** What the CLI has said so far that bears on how the turn ends. */
export type Stream = {
  threadId: string | null;
  result: { error: string | null } | null;
  messages: Messages;
  /** Of the whole thread. */
  tokens: number;
  stderrTail: string;
  openCalls: Set<string>;
  /** Codex counts its items from 0 in each run, and a transcript spans many. */
  idPrefix: string;
};

type Call = { tool: string; summary: string; input: unknown; output: string };

const SHELL_WRAPPER = /^\S*sh -l?c (?:'([^']*)'|"([^"\\]*)"|([^\s'"]+))$/;

export function startStream(idPrefix: string): Stream {
  return {
    threadId: null,
    result: null,
    messages: createMessages(),
    tokens: 0,
    stderrTail: "",
    openCalls: new Set(),
    idPrefix,
  };
}

export function readStdoutLine(stream: Stream, line: string): AgentEvent[] {
  const message = parseMessage(line);
  switch (message?.type) {
    case "thread.started":
      stream.threadId = message.thread_id;
      return [];
    case "item.started":
    case "item.updated":
    case "item.completed":
      return readItem(stream, message.item, message.type === "item.completed");
    case "turn.completed":
      stream.result = { error: null };
      stream.tokens = Math.max(stream.tokens, message.usage);
      return [];
    case "turn.failed":
      stream.result = { error: message.error.message };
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
  // The list is one item for the whole turn, and is completed, unchanged, after the final message.
  if (item.type === "todo_list") return isComplete ? [] : readCall(stream, item, true);
  if ("id" in item) return readCall(stream, item, isComplete);
  if (!isComplete) return [];
  if (item.type === "error") return [{ type: "agent_stderr", text: item.message }];
  if (item.type === "reasoning") return [{ type: "agent_thinking", text: item.text }];
  stream.messages.end();
  stream.messages.add(item.text);
  return [{ type: "agent_text", text: item.text }];
}

function readCall(stream: Stream, item: CallItem, isComplete: boolean): AgentEvent[] {
  const id = `${stream.idPrefix}-${item.id}`;
  const { tool, summary, input, output } = describeCall(item);
  const events: AgentEvent[] = [];
  if (!stream.openCalls.has(id)) {
    stream.openCalls.add(id);
    stream.messages.end();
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
    case "todo_list": {
      const { items } = item;
      const summary = items.find(({ completed }) => !completed)?.text ?? "All done";
      const output = items.map(({ text, completed }) => `[${completed ? "x" : " "}] ${text}`).join("\n");
      return { tool: "Todo", summary, input: { items }, output };
    }
    case "collab_tool_call": {
      const { tool, prompt } = item;
      const output = Object.values(item.agents_states)
        .map(({ status, message }) => message ?? status)
        .join("\n");
      return { tool: "Agent", summary: prompt ?? tool, input: { tool, prompt }, output };
    }
    case "web_search":
      return { tool: "WebSearch", summary: item.query, input: { query: item.query }, output: "" };
  }
}
