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
  z.object({
    ...call,
    type: z.literal("todo_list"),
    items: z.array(z.object({ text: z.string(), completed: z.boolean() })),
  }),
  z.object({
    ...call,
    type: z.literal("collab_tool_call"),
    tool: z.string(),
    prompt: z.string().nullish(),
    agents_states: z
      .record(z.string(), z.object({ status: z.string(), message: z.string().nullish() }))
      .default({}),
  }),
]);

const count = z.int().min(0);

/** Gives the tokens that count against the budget. The input includes what was read from the cache. */
export const usageSchema = z
  .object({ input_tokens: count, cached_input_tokens: count.default(0), output_tokens: count })
  .transform((usage) => Math.max(0, usage.input_tokens - usage.cached_input_tokens) + usage.output_tokens);

const message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.enum(["item.started", "item.updated", "item.completed"]), item }),
  z.object({ type: z.literal("turn.started") }),
  z.object({ type: z.literal("turn.completed"), usage: usageSchema.catch(0) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

export type Item = z.infer<typeof item>;
export type CallItem = Extract<Item, { id: string }>;

/** A line of `codex exec --json`, or undefined for one that this version does not understand. */
export function parseMessage(line: string): z.infer<typeof message> | undefined {
  return message.safeParse(parseJson(line)).data;
}
