import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

const call = { id: z.string(), status: z.string().optional() };

const item = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["agent_message", "reasoning"]), text: z.string() }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({
    ...call,
    type: z.literal("command_execution"),
    command: z.string(),
    aggregated_output: z.string().default(""),
  }),
  z.object({
    ...call,
    type: z.literal("file_change"),
    changes: z.array(z.object({ path: z.string(), kind: z.string() })),
  }),
  z.object({
    ...call,
    type: z.literal("mcp_tool_call"),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z
      .object({ content: z.array(z.object({ type: z.string(), text: z.string().optional() })) })
      .nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  z.object({ ...call, type: z.literal("web_search"), query: z.string() }),
]);

const message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.enum(["item.started", "item.updated", "item.completed"]), item }),
  z.object({ type: z.enum(["turn.started", "turn.completed"]) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

export type Item = z.infer<typeof item>;
export type CallItem = Extract<Item, { id: string }>;

/** A line of `codex exec --json`, or undefined for one that this version does not understand. */
export function parseMessage(line: string): z.infer<typeof message> | undefined {
  return message.safeParse(parseJson(line)).data;
}
