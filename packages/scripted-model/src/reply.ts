import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import type { MessagesBody } from "./request.ts";

export type Reply =
  /** `stop` is for an answer that runs into the output limit, or that the API refuses to finish. */
  (
    | { text: string; stop?: "max_tokens" | "refusal" }
    | { tool: string; input: Record<string, unknown>; text?: string; namespace?: string }
    | { status: number; type: string; message: string; details?: object; headers?: Record<string, string> }
  ) & {
    thinking?: string;
    /** The CLI works out its cost from these. */
    usage?: { input_tokens?: number; output_tokens?: number };
  };

type Block =
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: Record<string, unknown> };

/** Up to 200 characters, as a live model streams them. */
const DELTA = /[\s\S]{1,200}/gu;

export function sendReply(response: ServerResponse, body: MessagesBody, reply: Reply): void {
  if ("status" in reply) {
    const error = { type: reply.type, message: reply.message, details: reply.details };
    sendJson(response, reply.status, { type: "error", error }, reply.headers);
    return;
  }
  const content: Block[] = reply.text ? [{ type: "text", text: reply.text }] : [];
  if (reply.thinking !== undefined)
    content.unshift({ type: "thinking", thinking: reply.thinking, signature: newId("sig") });
  if ("tool" in reply)
    content.push({ type: "tool_use", id: newId("toolu"), name: reply.tool, input: reply.input });
  const usage = { input_tokens: 1000, output_tokens: 100, ...reply.usage };
  const message = { id: newId("msg"), type: "message", role: "assistant", model: body.model, usage };
  const stop = {
    stop_reason: "tool" in reply ? "tool_use" : (reply.stop ?? "end_turn"),
    stop_sequence: null,
  };
  if (!body.stream) {
    sendJson(response, 200, { ...message, content, ...stop });
    return;
  }
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
    ...content.flatMap(blockEvents),
    { type: "message_delta", delta: stop, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function blockEvents(block: Block, index: number): ({ type: string } & Record<string, unknown>)[] {
  const { empty, deltas } = splitBlock(block);
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

function splitBlock(block: Block): { empty: object; deltas: object[] } {
  const stream = (type: string, field: string, whole: string): object[] =>
    (whole.match(DELTA) ?? []).map((piece) => ({ type, [field]: piece }));
  switch (block.type) {
    case "text":
      return { empty: { text: "" }, deltas: stream("text_delta", "text", block.text) };
    case "thinking":
      return {
        empty: { thinking: "", signature: "" },
        deltas: [
          ...stream("thinking_delta", "thinking", block.thinking),
          { type: "signature_delta", signature: block.signature },
        ],
      };
    case "tool_use":
      return {
        empty: { input: {} },
        deltas: stream("input_json_delta", "partial_json", JSON.stringify(block.input)),
      };
  }
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}
