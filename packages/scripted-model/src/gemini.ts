import { mkdirSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { digestGeminiRequest, type GeminiBody } from "./gemini-request.ts";
import { type Reply, sendJson } from "./reply.ts";
import { type Script, type ScriptedModel, serveScript } from "./server.ts";

/** Serves the Gemini API on loopback, with a script in place of a model. */
export function startGeminiModel(script: Script): Promise<ScriptedModel> {
  return serveScript(script, { answer, errorBody: (message) => ({ error: { code: 400, message } }) });
}

/** Gives what the real `gemini` needs to talk to a scripted model. Only a file in its home turns off the rest. */
export function prepareOfflineGemini({ url, home }: { url: string; home: string }): Record<string, string> {
  const settings = {
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
    tools: { useRipgrep: false },
  };
  mkdirSync(join(home, ".gemini"), { recursive: true });
  writeFileSync(join(home, ".gemini", "settings.json"), JSON.stringify(settings));
  return {
    HOME: home,
    GEMINI_API_KEY: "made-up-key-for-a-scripted-gemini",
    GOOGLE_GEMINI_BASE_URL: url,
    // Without a model, the CLI first asks one which to take.
    GEMINI_MODEL: "scripted",
  };
}

async function answer(request: IncomingMessage, response: ServerResponse, script: Script): Promise<void> {
  const [, model = "", method] = /\/models\/([^:]+):(\w+)/.exec(request.url ?? "") ?? [];
  if (method === "countTokens") return sendJson(response, 200, { totalTokens: 100 });
  if (method === "generateContent") return sendJson(response, 200, candidate([{ text: "{}" }], "STOP"));
  if (method !== "streamGenerateContent") return sendJson(response, 404, {});

  const reply = await script(
    digestGeminiRequest(model, (await json(request)) as GeminiBody, request.headers),
  );
  if ("status" in reply) {
    const error = { code: reply.status, status: reply.type, message: reply.message };
    return sendJson(response, reply.status, { error }, reply.headers);
  }
  const parts = partsOf(reply);
  const chunks = parts.map((part, index) =>
    candidate([part], index === parts.length - 1 ? "STOP" : undefined),
  );
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
}

/** Text comes a word at a time, as from a real model. */
function partsOf(reply: Exclude<Reply, { status: number }>): object[] {
  const words = (reply.text?.split(/(?<= )/) ?? []).map((text) => ({ text }));
  return "tool" in reply ? [...words, { functionCall: { name: reply.tool, args: reply.input } }] : words;
}

function candidate(parts: object[], finishReason: string | undefined): object {
  return {
    candidates: [{ content: { role: "model", parts }, finishReason }],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100 },
  };
}
