import type { AgentEvent } from "@shonin/core/agent/events";
import type { Denial } from "@shonin/core/guard/denial";
import { FILE_TOOLS } from "@shonin/core/guard/tool-rules";
import { printJson } from "@shonin/core/text/json";
import { summaryOf } from "../summary.ts";
import type { ResultMessage, UserMessage } from "./messages.ts";

type Input = Record<string, unknown>;
type Block = UserMessage["message"]["content"][number];

/** Pairs calls with their results, and reports each denial once, though the CLI tells of it up to three times. */
export type ToolCalls = {
  called(id: string, tool: string, input: Input): AgentEvent;
  deniedByHook(id: string, denial: Denial): void;
  returned(message: UserMessage): AgentEvent[];
  /** Whether the CLI has come to a decision on a call, which the hook should have heard of. */
  hasDecided(): boolean;
  /** Denials that only the turn's result tells of. */
  finished(result: ResultMessage): AgentEvent[];
};

const SUMMARY_FIELDS = [
  "command",
  "file_path",
  "notebook_path",
  "pattern",
  "url",
  "query",
  "skill",
  "description",
];
const RULE_FIX = "Remove the rule that matches from permissions.deny in Claude Code's settings.";

export function createToolCalls(): ToolCalls {
  const open = new Map<string, { tool: string; summary: string }>();
  const hookDenials = new Map<string, Denial>();
  const reported = new Set<string>();
  let hasDecided = false;

  function report(
    id: string,
    call: { tool: string; summary: string } | undefined,
    theirs: Denial,
  ): AgentEvent[] {
    if (!call || reported.has(id)) return [];
    reported.add(id);
    hasDecided ||= call.tool === "Bash" || FILE_TOOLS.get(call.tool)?.kind === "Edit";
    const { reason, fix, grant } = hookDenials.get(id) ?? theirs;
    return [{ type: "tool_denied", ...call, reason, fix, ...(grant && { grant }) }];
  }

  function readResult(id: string, block: Block, message: UserMessage): AgentEvent[] {
    const text = textOf(block);
    const permission = message.tool_result_meta?.find((meta) => meta.id === id)?.permission_decision;
    hasDecided ||= permission !== undefined;
    const theirs = {
      reason: text.replace(/<\/?tool_use_error>/g, ""),
      fix: permission?.reason_type === "rule" ? RULE_FIX : null,
    };
    const isDenied = hookDenials.has(id) || permission?.decision === "reject";
    const denied = isDenied ? report(id, open.get(id), theirs) : [];
    open.delete(id);
    return [...denied, { type: "tool_result", id, text, isError: block.is_error ?? false }];
  }

  return {
    called(id: string, tool: string, input: Input): AgentEvent {
      const summary = summarize(input);
      open.set(id, { tool, summary });
      return { type: "tool_call", id, tool, summary, input: printJson(input) };
    },
    deniedByHook: (id, denial) => void hookDenials.set(id, denial),
    hasDecided: () => hasDecided,
    returned: (message) =>
      message.message.content.flatMap((block) =>
        block.tool_use_id ? readResult(block.tool_use_id, block, message) : [],
      ),
    finished: (result) =>
      (result.permission_denials ?? []).flatMap((denial) =>
        report(
          denial.tool_use_id,
          { tool: denial.tool_name, summary: summarize(denial.tool_input) },
          { reason: "Claude Code's own permissions refused it.", fix: null },
        ),
      ),
  };
}

function summarize(input: Input): string {
  const text = SUMMARY_FIELDS.map((field) => input[field]).find((value) => typeof value === "string") ?? "";
  return summaryOf(text);
}

/** An image or a document is named, and its data left out. */
function textOf({ content = "" }: Block): string {
  return typeof content === "string"
    ? content
    : content.map((part) => part.text ?? `[${part.type}]`).join("\n");
}
