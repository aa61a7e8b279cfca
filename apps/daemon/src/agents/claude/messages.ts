import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

/** A field that one version of the CLI lacks, or words in another way, must not cost the whole line. */
const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

const toolInput = z.record(z.string(), z.unknown());

const assistant = z.object({
  type: z.literal("assistant"),
  uuid: maybe(z.string()),
  parent_tool_use_id: maybe(z.string()),
  error: maybe(z.string()),
  api_error_params: maybe(z.object({ limit_kind: maybe(z.string()), server_message: maybe(z.string()) })),
  message: z.object({
    content: z.array(
      z.discriminatedUnion("type", [
        z.object({ type: z.literal("text"), text: z.string() }),
        z.object({ type: z.literal("thinking"), thinking: z.string() }),
        z.object({ type: z.literal("redacted_thinking") }),
        z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: toolInput }),
      ]),
    ),
  }),
});

const block = z.object({ type: z.string(), text: maybe(z.string()) });

const user = z.object({
  type: z.literal("user"),
  parent_tool_use_id: maybe(z.string()),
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
  z.object({ type: z.literal("system"), subtype: z.literal("status"), status: maybe(z.string()) }),
  z.object({ type: z.literal("system"), subtype: z.literal("informational"), content: z.string() }),
  z.object({ type: z.literal("system"), subtype: z.literal("model_fallback"), fallback_model: z.string() }),
  z.object({ type: z.literal("system"), subtype: z.literal("thinking_tokens") }),
  // Each of these is for the CLI's own screen, or another line says the same.
  z.object({
    type: z.literal("system"),
    subtype: z.literal([
      "compact_boundary",
      "hook_progress",
      "hook_started",
      "model_refusal_no_fallback",
      "permission_denied",
      "task_notification",
      "task_progress",
      "task_started",
      "task_updated",
      "ui_invalidate",
    ]),
  }),
]);

const progress = z.object({
  type: z.literal(["control_cancel_request", "keep_alive", "tool_progress", "tool_use_summary"]),
});

const lifecycle = z.object({
  type: z.literal("command_lifecycle"),
  command_uuid: maybe(z.string()),
  state: maybe(z.string()),
});

const permissionRequest = z.object({
  subtype: z.literal("can_use_tool"),
  tool_name: z.string(),
  tool_use_id: z.string(),
  input: toolInput,
});

const request = z.object({
  type: z.literal("control_request"),
  request_id: z.string(),
  request: permissionRequest,
});

const mcpTool = z.object({
  name: z.string(),
  annotations: maybe(z.object({ readOnly: maybe(z.boolean()) })),
});
const mcpServers = z.array(z.object({ name: z.string(), tools: maybe(z.array(mcpTool)) }));

const response = z.object({
  type: z.literal("control_response"),
  response: maybe(z.object({ request_id: z.string(), response: maybe(z.object({ mcpServers })) })),
});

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
  stop_reason: maybe(z.string()),
  api_error_status: maybe(z.number()),
  api_error_code: maybe(z.string()),
  total_cost_usd: maybe(z.number().min(0)),
  permission_denials: maybe(
    z.array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: toolInput })),
  ),
});

const message = z.discriminatedUnion("type", [
  assistant,
  user,
  system,
  progress,
  lifecycle,
  request,
  response,
  rateLimit,
  result,
]);

export type Message = z.infer<typeof message>;
export type PermissionRequest = z.infer<typeof permissionRequest>;
export type McpServers = z.infer<typeof mcpServers>;
export type AssistantMessage = z.infer<typeof assistant>;
export type UserMessage = z.infer<typeof user>;
export type ApiError = { name: string } & AssistantMessage["api_error_params"];
export type SystemMessage = z.infer<typeof system>;
export type RateLimitInfo = z.infer<typeof rateLimit>["rate_limit_info"];
export type ResultMessage = z.infer<typeof result>;

/** One line of `--output-format stream-json`, or undefined for a line that this version does not know. */
export function parseMessage(line: string): Message | undefined {
  return message.safeParse(parseJson(line)).data;
}
