import type { IncomingHttpHeaders } from "node:http";

/** A request, digested so that a script needs no state of its own. */
export type ModelRequest = {
  /** The latest real user turn, without the CLI's reminders. */
  prompt: string;
  /** How many tools the model has called since that turn. */
  step: number;
  /** What those tools returned, oldest first. */
  toolResults: string[];
  /** All text in the request: the system prompt, reminders, and every turn. */
  transcript: string;
  tools: string[];
  effort: string | null;
  model: string;
  /** The API key or the bearer token. */
  apiKey: string | null;
  /** As it came, in the shape of whichever API was asked. */
  body: object;
};

export type MessagesBody = {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: Message[];
  tools?: { name: string }[];
  output_config?: { effort?: string };
};

type Message = { role: string; content: Content; output_config?: { effort?: string } };
type Content = string | Block[];
type Block = { type: string; text?: string; content?: Content; input?: unknown };

const addedByCli = /^(Base directory for this skill:|\[Image: source:)/;

export function digestRequest(body: MessagesBody, headers: IncomingHttpHeaders): ModelRequest {
  const turn = body.messages.findLastIndex((message) => promptIn(message) !== "");
  const since = body.messages.slice(turn + 1).flatMap((message) => blocksOf(message.content));
  return {
    prompt: promptIn(body.messages[turn]),
    step: since.filter((block) => block.type === "tool_use").length,
    toolResults: since
      .filter((block) => block.type === "tool_result")
      .map((block) => withoutReminders(textOf(block.content))),
    transcript: [body.system, ...body.messages.map((message) => message.content)].map(textOf).join("\n"),
    tools: (body.tools ?? []).map((tool) => tool.name),
    effort:
      [body, ...body.messages].findLast((part) => part.output_config?.effort)?.output_config?.effort ?? null,
    model: body.model,
    apiKey: headers["x-api-key"]?.toString() ?? headers.authorization?.replace(/^Bearer /, "") ?? null,
    body,
  };
}

function promptIn(message: Message | undefined): string {
  if (message?.role !== "user") return "";
  const texts = blocksOf(message.content).map((block) => withoutReminders(block.text ?? ""));
  // A turn that got no answer is merged with the next, so the last text is the latest.
  return texts.findLast((text) => text !== "" && !addedByCli.test(text)) ?? "";
}

function withoutReminders(text: string): string {
  return text.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, "").trim();
}

function textOf(content: Content | undefined): string {
  return blocksOf(content)
    .map((block) => block.text ?? (block.input ? JSON.stringify(block.input) : textOf(block.content)))
    .join("\n");
}

function blocksOf(content: Content | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}
