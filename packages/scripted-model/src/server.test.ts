import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "./server.ts";

async function ask(script, body) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  const response = await fetch(`${model.url}/v1/messages`, {
    method: "POST",
    headers: { authorization: "Bearer made-up" },
    body: JSON.stringify({ model: "m", tools: [{ name: "Bash" }], messages: [], ...body }),
  });
  return { status: response.status, answer: await response.json(), requests: model.requests };
}

test("digests what came since the latest real user turn", async () => {
  const reminder = { type: "text", text: "<system-reminder>Remember</system-reminder>" };
  const round = (output) => [
    { role: "assistant", content: [{ type: "tool_use", input: {} }] },
    { role: "user", content: [{ type: "tool_result", content: output }, reminder] },
  ];
  const latest = { role: "user", content: [reminder, { type: "text", text: "Second" }] };
  const messages = [{ role: "user", content: "First" }, ...round("old"), latest, ...round("new")];
  const { requests } = await ask(() => ({ text: "Hello" }), { messages });
  expect(requests).toMatchObject([{ prompt: "Second", step: 1, toolResults: ["new"], apiKey: "made-up" }]);
  expect(requests[0].transcript).toMatch(/First.*old.*Remember.*Second/s);
});

test("answers a request without tools by itself", async () => {
  expect(await ask(() => new Promise(() => {}), { tools: [] })).toMatchObject({ status: 200, requests: [] });
});

test("reports a script that throws as an error that is not retried", async () => {
  const { status, answer } = await ask(() => Promise.reject(new Error("Typo")), {});
  expect([status, answer.error.message]).toEqual([400, expect.stringContaining("Typo")]);
});
