import { outputEventSchema } from "@shonin/core/api/events";
import { fuzz, mutatedJson } from "@shonin/core/testing/fuzz";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as claude from "./claude/stream.ts";
import * as codex from "./codex/stream.ts";

const calls = (input) => ({
  type: "assistant",
  message: { content: [{ type: "tool_use", id: "1", name: "Bash", input }] },
});
const claudeLines = [
  { type: "system", subtype: "init", model: "m", apiKeySource: "none" },
  { type: "system", subtype: "api_retry", attempt: 1, error_status: 529, error: "overloaded" },
  { type: "assistant", message: { content: [{ type: "text", text: "Hello" }] } },
  calls({ command: "ls" }),
  {
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: "1", content: [{ type: "text", text: "a" }] }] },
    tool_result_meta: [{ id: "1", permission_decision: { decision: "reject", reason_type: "rule" } }],
  },
  {
    type: "rate_limit_event",
    rate_limit_info: {
      status: "rejected",
      resetsAt: 2e9,
      rateLimitType: "five_hour",
      unifiedWindows: { seven_day: { utilization: 0.5, resetsAt: 2e9 } },
    },
  },
  {
    type: "result",
    subtype: "success",
    is_error: false,
    permission_denials: [{ tool_name: "Read", tool_use_id: "2", tool_input: { file_path: ".env" } }],
  },
];

const completes = (item) => ({ type: "item.completed", item: { id: "1", ...item } });
const callsServer = (input) => completes({ type: "mcp_tool_call", server: "s", tool: "t", arguments: input });
const codexLines = [
  { type: "thread.started", thread_id: "t" },
  { type: "item.started", item: { id: "1", type: "command_execution", command: "sh -lc 'ls'" } },
  completes({ type: "command_execution", command: "ls", aggregated_output: "a", status: "failed" }),
  completes({ type: "file_change", changes: [{ path: "a", kind: "add" }] }),
  completes({ type: "agent_message", text: "Hello" }),
  completes({ type: "web_search", query: "q" }),
  callsServer({ a: 1 }),
  { type: "turn.failed", error: { message: "No" } },
];

describe.each([
  ["Claude Code", claude, claudeLines, calls],
  ["Codex", codex, codexLines, callsServer],
])("the stream of %s", (_, { startStream, readStdoutLine }, lines, callWith) => {
  test("gives only valid events, whatever its lines hold", () => {
    const types = new Set();
    fuzz(
      100,
      fc.property(fc.array(mutatedJson(lines)), (messages) => {
        const stream = startStream("run");
        for (const event of messages.flatMap((message) => readStdoutLine(stream, JSON.stringify(message)))) {
          types.add(event.type);
          expect(
            outputEventSchema.safeParse({ ...event, seq: 1, taskId: "t", at: "" }).error,
          ).toBeUndefined();
        }
      }),
    );
    expect([...types]).toEqual(
      expect.arrayContaining(["agent_raw", "agent_text", "tool_call", "tool_result"]),
    );
  });

  test("goes on past a tool's input that is nested too deeply to print", () => {
    const line = JSON.stringify(callWith({ a: "?" })).replace('"?"', "[".repeat(1e5) + "]".repeat(1e5));
    expect(readStdoutLine(startStream("run"), line)[0]).toMatchObject({
      type: "tool_call",
      input: expect.stringContaining("nested too deeply"),
    });
  });
});

test("a retry whose numbers are not whole gives no event that breaks the API's schema", () => {
  const read = (fields) =>
    claude.readStdoutLine(claude.startStream(), JSON.stringify({ ...claudeLines[1], ...fields }));
  expect(read({ attempt: 0.5 })).toMatchObject([{ type: "agent_raw" }]);
  expect(read({ error_status: 1e300 })).toMatchObject([{ type: "agent_retry", status: null }]);
});
