import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

/** A field that one version of the CLI lacks, or words in another way, must not cost the whole line. */
const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

const toolInput = z.record(z.string(), z.unknown());

const assistant = z.object({
  type: z.literal("assistant"),
  parent_tool_use_id: maybe(z.string()),
  error: maybe(z.string()),
  message: z.object({
    content: z.array(
      z.discriminatedUnion("type", [
        z.object({ type: z.literal("text"), text: z.string() }),
        z.object({ type: z.literal("thinking"), thinking: z.string() }),
        z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: toolInput }),
      ]),
    ),
  }),
});

const block = z.object({ type: z.string(), text: maybe(z.string()) });

const user = z.object({
  type: z.literal("user"),
  message: z.object({
    content: z.array(
      block.extend({
        tool_use_id: maybe(z.string()),
        content: maybe(z.union([z.string(), z.array(block)])),
        is_error: maybe(z.boolean()),
      }),
    ),
  }),
  tool_result_meta: maybe(
    z.array(
      z.object({
        id: z.string(),
        permission_decision: maybe(z.object({ decision: z.string(), reason_type: maybe(z.string()) })),
      }),
    ),
  ),
});

const system = z.discriminatedUnion("subtype", [
  z.object({
    type: z.literal("system"),
    subtype: z.literal("init"),
    model: maybe(z.string()),
    apiKeySource: maybe(z.string()),
  }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("api_retry"),
    attempt: z.int(),
    error_status: maybe(z.int()),
    error: maybe(z.string()),
  }),
  z.object({ type: z.literal("system"), subtype: z.literal(["permission_denied", "ui_invalidate"]) }),
]);

const rateWindow = z.object({
  resetsAt: maybe(z.number().min(0).max(1e11)),
  utilization: maybe(z.number().min(0)),
});

const rateLimit = z.object({
  type: z.literal("rate_limit_event"),
  rate_limit_info: rateWindow.extend({
    status: z.string(),
    rateLimitType: maybe(z.string().max(100)),
    unifiedWindows: maybe(z.record(z.string().max(100), rateWindow)),
  }),
});

const result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  result: maybe(z.string()),
  errors: maybe(z.array(z.string())),
  num_turns: maybe(z.number()),
  terminal_reason: maybe(z.string()),
  startup_failure_reason: maybe(z.string()),
  api_error_status: maybe(z.number()),
  total_cost_usd: maybe(z.number().min(0)),
  permission_denials: maybe(
    z.array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: toolInput })),
  ),
});

const message = z.discriminatedUnion("type", [assistant, user, system, rateLimit, result]);

export type AssistantMessage = z.infer<typeof assistant>;
export type UserMessage = z.infer<typeof user>;
export type SystemMessage = z.infer<typeof system>;
export type RateLimitInfo = z.infer<typeof rateLimit>["rate_limit_info"];
export type ResultMessage = z.infer<typeof result>;

/** One line of `--output-format stream-json`, or undefined for a line that this version does not know. */
export function parseMessage(line: string): z.infer<typeof message> | undefined {
  return message.safeParse(parseJson(line)).data;
}
