import type { ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { AgentEvent } from "@shonin/core/agent/events";
import type { Denial } from "@shonin/core/guard/denial";
import { printJson } from "@shonin/core/text/json";
import { summaryOf } from "../summary.ts";
import { commandOf, pathsOf } from "./permission.ts";

/** An agent tells of a call piece by piece, and may name its input only in a later piece. */
export type ToolCalls = {
  /** Gives all that is known of the call. */
  update(piece: ToolCallUpdate): ToolCallUpdate;
  deny(call: ToolCallUpdate, denial: Denial): void;
  /** Says the calls that are still waiting for their input. */
  announce(): void;
};

export function createToolCalls(say: (event: AgentEvent) => void): ToolCalls {
  const open = new Map<string, ToolCallUpdate>();
  const announced = new Set<string>();

  function announce(call: ToolCallUpdate): void {
    if (announced.has(call.toolCallId)) return;
    announced.add(call.toolCallId);
    const input = printJson(call.rawInput ?? { title: call.title, paths: pathsOf(call) });
    say({ type: "tool_call", id: call.toolCallId, ...describe(call), input });
  }

  return {
    update(piece): ToolCallUpdate {
      const id = piece.toolCallId;
      const given = Object.entries(piece).filter(([, value]) => value !== null && value !== undefined);
      const call: ToolCallUpdate = { ...open.get(id), ...Object.fromEntries(given), toolCallId: id };
      open.set(id, call);
      const { status = "pending" } = call;
      if (status !== "pending") announce(call);
      if (status === "completed" || status === "failed") {
        open.delete(id);
        announced.delete(id);
        say({ type: "tool_result", id, text: outputOf(call), isError: status === "failed" });
      }
      return call;
    },
    deny(call, { reason, fix, grant }): void {
      announce(call);
      say({ type: "tool_denied", ...describe(call), reason, fix, ...(grant && { grant }) });
    },
    announce: () => open.forEach(announce),
  };
}

function describe(call: ToolCallUpdate): { tool: string; summary: string } {
  return { tool: call.name ?? call.kind ?? "other", summary: summaryOf(commandOf(call) ?? call.title ?? "") };
}

function outputOf({ content, rawOutput = "" }: ToolCallUpdate): string {
  if (content?.length) return content.map(textOf).join("\n");
  return typeof rawOutput === "string" ? rawOutput : printJson(rawOutput);
}

function textOf(part: ToolCallContent): string {
  if (part.type === "diff") return `[a change to ${part.path}]`;
  if (part.type !== "content") return `[${part.type}]`;
  return part.content.type === "text" ? part.content.text : `[${part.content.type}]`;
}
