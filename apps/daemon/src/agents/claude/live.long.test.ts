import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, inOrder, setUp, setUpStandIn, writeFiles } from "./testing/harness.ts";

const noRetries = { CLAUDE_CODE_MAX_RETRIES: "0" };
const subscription = { ...noRetries, ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" };
const glob = { tool: "Glob", input: { pattern: "*" } };
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? { text: "Done." };

test("a long answer is whole, and thinking is known", async () => {
  const start = `# Plan\n\n${"A step.\n".repeat(200)}\`\`\`\nconst cu`;
  const { take, events, eventsOf } = await setUp(
    inTurn(
      { ...glob, text: "Looking." },
      { thinking: "Hmm. ".repeat(500), text: start, stop: "max_tokens" },
      { text: "t = 1;\n```", stop: "max_tokens" },
      { text: "SHONIN: done" },
    ),
  );
  expect(await take({ access: "read" })).toMatchObject({
    earlierMessages: ["Looking."],
    finalMessage: `${start}t = 1;\n\`\`\`\nSHONIN: done`,
  });
  expect(eventsOf("agent_activity").map(({ activity }) => activity)).toEqual(["thinking"]);
  expect(events.filter(({ type }) => /raw|thinking/.test(type))).toEqual([
    { type: "agent_thinking", text: "Hmm. ".repeat(500) },
  ]);
});

test("compaction is known", async () => {
  const { take, eventsOf } = await setUp(inTurn({ ...glob, usage: { input_tokens: 990_000 } }));
  expect(await take({ access: "read" })).toMatchObject({ finalMessage: "Done." });
  expect(eventsOf("agent_activity")).toMatchObject([{ activity: "compacting" }]);
  expect(eventsOf("agent_raw")).toEqual([]);
});

test("a subagent's progress is no raw row, and its words are no part of the answer", async () => {
  const input = { description: "Look", prompt: "Look around.", subagent_type: "general-purpose" };
  const { take, eventsOf } = await setUp(
    inTurn({ tool: "Agent", input }, { ...glob, text: "From the subagent." }, { text: "Nothing here." }),
  );
  const result = await take({ access: "read" });
  expect(result).toEqual({
    finalMessage: "Done.",
    point: expect.any(String),
    conversationCostUsd: expect.any(Number),
  });
  expect(eventsOf("agent_raw")).toEqual([]);
});

test("a turn that is cancelled during a command keeps its cost", async () => {
  const cancel = new AbortController();
  const { take, folder, settings, eventsOf } = await setUp(inOrder(bash("touch started; tail -f started")));
  const result = take({ signal: cancel.signal, settings: { ...settings, shell: "any" } });
  await expect.poll(() => existsSync(join(folder, "started")), { timeout: 30_000 }).toBe(true);
  cancel.abort();
  expect(await result).toMatchObject({ failure: { kind: "cancelled" }, conversationCostUsd: 0.006 });
  expect(eventsOf("agent_raw")).toEqual([]);
});

test("a turn that times out keeps its cost", async () => {
  const { take } = await setUp(inOrder(glob, new Promise(() => {})));
  expect(await take({ access: "read", limits: { memoryBytes: 2 ** 31, timeoutMs: 6000 } })).toMatchObject({
    failure: { message: expect.stringContaining("agentTimeout") },
    conversationCostUsd: 0.006,
  });
});

test.each([
  ["rejects", { status: 400, type: "invalid_request_error", message: "Invalid `signature` in a block" }],
  ["refuses", { text: "No", stop: "refusal" }],
])("a conversation that the API %s is lost", async (_, reply) => {
  const { take } = await setUp(() => reply, { env: noRetries });
  const id = randomUUID();
  const kindOf = async (isNew) => (await take({ access: "read", conversation: { id, isNew } })).failure.kind;
  expect([await kindOf(true), await kindOf(false)]).toEqual(["error", "conversation_lost"]);
});

test("a lost connection is an outage", async () => {
  const fixture = await setUp(() => new Promise(() => void fixture.model.close()), { env: noRetries });
  expect((await fixture.take({ access: "read" })).failure.kind).toBe("outage");
});

test("a 429 that needs a purchase is no rate limit", async () => {
  const message = "Usage credits are required for this model.";
  const reply = {
    status: 429,
    type: "rate_limit_error",
    message,
    details: { error_code: "credits_required" },
  };
  const { take } = await setUp(() => reply, { env: subscription });
  expect((await take()).failure).toEqual({ kind: "setup", message: expect.stringContaining(message) });
});

test.each([
  ["seven_day_opus", true],
  ["seven_day", undefined],
])("the limit %s says whom it binds", async (claim, isForOneModel) => {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(Math.floor(Date.now() / 1000) + 3600),
    "anthropic-ratelimit-unified-representative-claim": claim,
  };
  const reply = { status: 429, type: "rate_limit_error", message: "Limit", headers };
  const { failure } = await (await setUp(() => reply, { env: subscription })).take();
  expect([failure.kind, failure.isForOneModel]).toEqual(["rate_limit", isForOneModel]);
});

test("an old CLI is refused before it is asked about its login", async () => {
  const { agent, program } = await setUpStandIn(`
    if (process.argv[2] === "--version") console.log("2.1.300 (Claude Code)");
    else require("fs").writeFileSync(__filename + ".asked", "");`);
  expect((await agent.identify({})).problem).toMatch(/2\.1\.301 or later.*got 2\.1\.300.*claude update/);
  expect(existsSync(`${program}.asked`)).toBe(false);
});

test("Bedrock that the CLI's wizard set up gets the daemon's AWS variables", async () => {
  const { take, home } = await setUpStandIn(`succeed(process.env.AWS_PROFILE ?? "none");`, {
    env: { AWS_PROFILE: "models" },
  });
  expect((await take()).finalMessage).toBe("none");
  writeFiles(home, { ".claude/settings.json": { env: { CLAUDE_CODE_USE_BEDROCK: "1" } } });
  expect((await take()).finalMessage).toBe("models");
});
