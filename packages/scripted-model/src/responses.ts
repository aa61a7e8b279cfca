import { randomUUID } from "node:crypto";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { type Reply, sendJson } from "./reply.ts";
import type { ModelRequest } from "./request.ts";

/** A request to OpenAI's Responses API, as Codex sends it. */
export type ResponsesBody = {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: { type: string; name?: string }[];
  reasoning?: { effort?: string } | null;
};

type Item = { type?: string; role?: string; content?: Content; output?: Content; arguments?: string };
type Content = string | { text?: string }[];

const addedByCli = /^(<[a-z_ ]+[ >]|<\/image>|# AGENTS\.md)/;

export function digestResponsesRequest(body: ResponsesBody, headers: IncomingHttpHeaders): ModelRequest {
  const turn = body.input.findLastIndex((item) => promptIn(item) !== "");
  const results = body.input.slice(turn + 1).filter((item) => item.type?.endsWith("_call_output"));
  return {
    prompt: promptIn(body.input[turn]),
    step: results.length,
    toolResults: results.map((item) => textsOf(item.output).join("\n")),
    transcript: [
      body.instructions,
      ...body.input.map((item) => item.content ?? item.output ?? item.arguments),
    ]
      .flatMap(textsOf)
      .join("\n"),
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.type),
    effort: body.reasoning?.effort ?? null,
    model: body.model,
    apiKey: headers.authorization?.replace(/^Bearer /, "") ?? null,
    body,
  };
}

export function sendResponsesReply(response: ServerResponse, reply: Reply): void {
  if ("status" in reply) {
    const resetsAt = reply.headers?.["x-codex-primary-reset-at"];
    const reset = resetsAt && { resets_at: Number(resetsAt) };
    const error = { type: reply.type, code: reply.type, message: reply.message, ...reset };
    sendJson(response, reply.status, { error }, reply.headers);
    return;
  }
  const items: object[] = [];
  if (reply.thinking) {
    const summary = [{ type: "summary_text", text: reply.thinking }];
    items.push({ type: "reasoning", id: `rs_${randomUUID()}`, summary });
  }
  if (reply.text) {
    const content = [{ type: "output_text", text: reply.text }];
    items.push({ type: "message", id: `msg_${randomUUID()}`, role: "assistant", content });
  }
  if ("tool" in reply) {
    const call = {
      call_id: `call_${randomUUID()}`,
      name: reply.tool,
      namespace: reply.namespace,
      arguments: JSON.stringify(reply.input),
    };
    items.push({ type: "function_call", ...call });
  }
  const id = `resp_${randomUUID()}`;
  const { input_tokens = 1000, output_tokens = 100 } = reply.usage ?? {};
  const usage = { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
  const events = [
    { type: "response.created", response: { id } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

function promptIn(item: Item | undefined): string {
  if (item?.role !== "user") return "";
  return textsOf(item.content).findLast((text) => text !== "" && !addedByCli.test(text)) ?? "";
}

function textsOf(content: Content | undefined): string[] {
  return typeof content === "string" ? [content] : (content ?? []).map((part) => part.text ?? "");
}
