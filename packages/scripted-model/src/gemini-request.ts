import type { IncomingHttpHeaders } from "node:http";
import { digestRequest, type MessagesBody, type ModelRequest } from "./request.ts";

export type GeminiBody = {
  systemInstruction?: { parts: Part[] };
  contents: { role: string; parts: Part[] }[];
  tools?: { functionDeclarations?: { name: string }[] }[];
};

type Part = {
  text?: string;
  inlineData?: { mimeType: string; data: string };
  functionCall?: { args?: object };
  functionResponse?: { response?: { output?: string; error?: string } };
};
type Block = Exclude<MessagesBody["messages"][number]["content"], string>[number] & { source?: object };

/** Recasts the request as one of Anthropic's, so that one script serves every agent. */
export function digestGeminiRequest(
  model: string,
  body: GeminiBody,
  headers: IncomingHttpHeaders,
): ModelRequest {
  const recast: MessagesBody = {
    model,
    system: body.systemInstruction?.parts.map(toBlock) ?? [],
    messages: body.contents.map(({ role, parts }) => ({ role, content: parts.map(toBlock) })),
    tools: body.tools?.flatMap((tool) => tool.functionDeclarations ?? []) ?? [],
  };
  return digestRequest(recast, { ...headers, "x-api-key": headers["x-goog-api-key"] });
}

function toBlock({ text = "", inlineData, functionCall, functionResponse }: Part): Block {
  if (inlineData) return { type: "image", source: inlineData };
  if (functionCall) return { type: "tool_use", input: functionCall.args };
  if (!functionResponse) return { type: "text", text };
  const { output, error } = functionResponse.response ?? {};
  return { type: "tool_result", content: output ?? error ?? "" };
}
