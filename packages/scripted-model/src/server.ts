import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Reply, sendJson, sendReply } from "./reply.ts";
import { digestRequest, type MessagesBody, type ModelRequest } from "./request.ts";
import { digestResponsesRequest, type ResponsesBody, sendResponsesReply } from "./responses.ts";

export type { ModelRequest, Reply };

/** A promise that never settles is a hung model. */
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export type ScriptedModel = {
  url: string;
  /** What the script was asked, oldest first. */
  requests: ModelRequest[];
  close(): Promise<void>;
};

type ModelApi = {
  answer(request: IncomingMessage, response: ServerResponse, script: Script): Promise<void>;
  errorBody(message: string): object;
};

/** Serves Anthropic's Messages API and OpenAI's Responses API on loopback, with a script in place of a model. */
export function startScriptedModel(script: Script): Promise<ScriptedModel> {
  return serveScript(script, {
    answer,
    errorBody: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
  });
}

export async function serveScript(script: Script, api: ModelApi): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const recordingScript: Script = (request) => {
    requests.push(request);
    return script(request);
  };
  const server = createServer((request, response) => {
    // A 400 ends the agent's turn at once, where a 500 would be retried for minutes.
    api
      .answer(request, response, recordingScript)
      .catch((error: unknown) =>
        sendJson(response, 400, api.errorBody(`The model's script failed: ${String(error)}`)),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function answer(request: IncomingMessage, response: ServerResponse, script: Script): Promise<void> {
  const path = request.url?.split("?")[0];
  if (request.method === "POST" && path === "/v1/responses") {
    const digest = digestResponsesRequest((await json(request)) as ResponsesBody, request.headers);
    return sendResponsesReply(response, await script(digest));
  }
  if (path === "/v1/messages/count_tokens") return sendJson(response, 200, { input_tokens: 100 });
  if (request.method !== "POST" || path !== "/v1/messages") return sendJson(response, 404, {});

  const body = (await json(request)) as MessagesBody;
  const digest = digestRequest(body, request.headers);
  // The CLI also asks for titles and summaries, and offers no tools when it does.
  const isSideRequest = digest.tools.length === 0;
  sendReply(response, body, isSideRequest ? { text: "Scripted." } : await script(digest));
}
