import { outputEventSchema } from "@shonin/core/api/events";
import { mutatedJson } from "@shonin/core/testing/fuzz";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { setUpStandIn } from "./testing/stand-in.ts";
import { createTranscript } from "./transcript.ts";

const content = { type: "text", text: "Hello" };
const updates = [
  { sessionUpdate: "agent_message_chunk", content, messageId: "m" },
  { sessionUpdate: "agent_thought_chunk", content, _meta: { reset: true } },
  { sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: 1, currency: "EUR" } },
  {
    sessionUpdate: "tool_call",
    toolCallId: "a",
    title: "ls",
    kind: "execute",
    rawInput: { command: ["ls"] },
  },
  { sessionUpdate: "tool_call", toolCallId: "b", title: "Edit", name: "edit", locations: [{ path: "a" }] },
  { sessionUpdate: "tool_call_update", toolCallId: "a", status: "failed", rawOutput: { code: 1 } },
  {
    sessionUpdate: "tool_call_update",
    toolCallId: "b",
    status: "completed",
    content: [
      { type: "diff", path: "a", newText: "" },
      { type: "content", content },
    ],
  },
];

test("a turn goes on past damaged updates, and gives only valid events", async () => {
  // The SDK prints each update that it refuses.
  const printing = vi.spyOn(console, "error").mockReturnValue();
  onTestFinished(() => printing.mockRestore());
  const damaged = fc.sample(mutatedJson(updates), { seed: 1, numRuns: 150 });
  const { take, events } = await setUpStandIn(`on["session/prompt"] = () => {
    for (const each of ${JSON.stringify(damaged)}) update(each.sessionUpdate, each);
    update("tool_call", { toolCallId: "last", title: "Last", status: "completed" });
    text("Done.");
  };`);
  expect((await take()).finalMessage).toBe("Done.");
  for (const event of events)
    expect(outputEventSchema.safeParse({ ...event, seq: 1, taskId: "t", at: "" }).error).toBeUndefined();
});

test("a call whose input and output are nested too deeply to print is still told of", () => {
  const deep = JSON.parse("[".repeat(1e5) + "]".repeat(1e5));
  const events = [];
  createTranscript({}, (event) => events.push(event)).read({
    ...updates[3],
    status: "completed",
    rawInput: deep,
    rawOutput: deep,
  });
  const note = expect.stringContaining("nested too deeply");
  expect(events).toMatchObject([{ input: note }, { text: note }]);
});
