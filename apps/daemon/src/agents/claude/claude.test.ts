import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, inOrder, setUp, writeFiles } from "./testing/harness.ts";

const noKey = { ANTHROPIC_API_KEY: undefined };
const subscription = { ...noKey, CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" };

test("a turn becomes events and a final message, with CLAUDE.md read", async () => {
  const final = "The rate limit is fixed: 401 and 429 are handled.";
  const { home, folder, take, model, events } = await setUp(
    inOrder({ ...bash("echo $BASH_MAX_TIMEOUT_MS"), text: "Looking." }, { text: final }),
  );
  writeFiles(home, { ".claude/CLAUDE.md": "The user's rule." });
  writeFiles(folder, { "CLAUDE.md": "The project's rule." });

  const result = await take({ model: "claude-opus-5", effort: "low" });
  expect(result).toEqual({
    finalMessage: final,
    point: expect.any(String),
    conversationCostUsd: expect.any(Number),
  });
  expect(events).toMatchObject([
    { type: "agent_session", model: "claude-opus-5", credentials: "ANTHROPIC_API_KEY" },
    { type: "agent_text", text: "Looking." },
    { type: "tool_call", tool: "Bash", summary: "echo $BASH_MAX_TIMEOUT_MS" },
    { type: "tool_result", text: "660000", isError: false },
    { type: "agent_text", text: final },
  ]);
  expect(model.requests[0]).toMatchObject({ prompt: "Do the task.", model: "claude-opus-5", effort: "low" });
  expect(model.requests[0].transcript).toMatch(/The user's rule.*The project's rule/s);
});

test.each(["/clear", `--help ${"long ".repeat(50_000)}end`])(
  "prompt %# reaches the model",
  async (prompt) => {
    const { take, model } = await setUp(inOrder());
    await take({ prompt });
    expect(model.requests[0].prompt.endsWith(prompt)).toBe(true);
  },
);

test("a plan's conversation goes on with more tools, and its cost adds up", async () => {
  const { take, model } = await setUp(inOrder(), { env: { CLAUDE_CODE_EFFORT_LEVEL: "low" } });
  const id = randomUUID();
  const first = await take({ access: "read", prompt: "Plan it.", conversation: { id, isNew: true } });
  // The budget is for this turn alone, so it may be less than the conversation's total.
  const budgetUsd = first.conversationCostUsd * 1.5;
  const second = await take({
    prompt: "Build it.",
    effort: "max",
    budgetUsd,
    conversation: { id, isNew: false },
  });

  expect(second.finalMessage).toBe("Done.");
  expect(second.conversationCostUsd).toBeCloseTo(first.conversationCostUsd * 2);
  expect(model.requests.map((request) => request.tools.includes("Bash"))).toEqual([false, true]);
  expect(model.requests[1]).toMatchObject({ effort: "max", transcript: expect.stringContaining("Plan it.") });
});

describe("failures", () => {
  test("a conversation that is gone, or that cannot be started twice", async () => {
    const { take } = await setUp(inOrder());
    const id = randomUUID();
    const lost = { conversationCostUsd: null, failure: { kind: "conversation_lost" } };
    expect(await take({ conversation: { id, isNew: false } })).toMatchObject(lost);
    await take({ conversation: { id, isNew: true } });
    expect(await take({ conversation: { id, isNew: true } })).toMatchObject(lost);
  });

  test("the budget", async () => {
    const { take } = await setUp(() => bash("true"));
    const result = await take({ budgetUsd: 0.01 });
    expect(result.failure.kind).toBe("budget");
    expect(result.conversationCostUsd).toBeGreaterThanOrEqual(0.01);
    expect((await take({ budgetUsd: 0 })).failure.kind).toBe("budget");
  });

  test("a usage limit, with its reset", async () => {
    const reset = Math.floor(Date.now() / 1000) + 3600;
    const headers = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(reset),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    };
    const reply = { status: 429, type: "rate_limit_error", message: "Limit", headers };
    const { take } = await setUp(() => reply, { env: subscription });
    expect((await take()).failure).toMatchObject({
      kind: "rate_limit",
      until: new Date(reset * 1000).toISOString(),
    });
  });

  test.each([
    [400, "invalid_request_error", "Your credit balance is too low", "setup"],
    [
      400,
      "invalid_request_error",
      "prompt is too long: 2000000 tokens > 1000000 maximum",
      "conversation_lost",
    ],
    [500, "api_error", "The rate limit service is down", "outage"],
    [529, "overloaded_error", "Overloaded", "outage"],
  ])("%i %s: %s", async (status, type, message, kind) => {
    const { take } = await setUp(() => ({ status, type, message }), {
      env: { CLAUDE_CODE_MAX_RETRIES: "0" },
    });
    expect((await take()).failure.kind).toBe(kind);
  });

  test("a refused key is not retried for minutes", async () => {
    const { take, model } = await setUp(() => ({ status: 401, type: "authentication_error", message: "No" }));
    expect((await take()).failure).toEqual({
      kind: "setup",
      message: expect.stringContaining("ANTHROPIC_API_KEY"),
    });
    expect(model.requests.length).toBeLessThan(6);
  });

  test("no login", async () => {
    const { take, agent, stepEnv, home } = await setUp(inOrder(), { env: noKey });
    const { problem } = await agent.identify(stepEnv);
    expect(problem).toContain(`CLAUDE_CONFIG_DIR='${join(home, ".claude")}' claude auth login`);
    expect((await take()).failure).toEqual({ kind: "setup", message: problem });
  });

  test("a cancel while the model hangs", async () => {
    const cancel = new AbortController();
    const { take } = await setUp(() => new Promise(() => cancel.abort()));
    expect((await take({ signal: cancel.signal })).failure.kind).toBe("cancelled");
  });
});

describe("identify", () => {
  test.each([
    [{}, "the API key in ANTHROPIC_API_KEY", "api"],
    [subscription, "the subscription token in CLAUDE_CODE_OAUTH_TOKEN", "subscription"],
    [{ ...noKey, ANTHROPIC_AUTH_TOKEN: "made-up-token" }, "the token in ANTHROPIC_AUTH_TOKEN", "api"],
  ])("names login %#", async (env, login, billing) => {
    const { agent, stepEnv } = await setUp(inOrder(), { env });
    const version = expect.stringMatching(/^\d+\.\d+\.\d+$/);
    expect(await agent.identify(stepEnv)).toEqual({ name: "claude", version, login, billing, problem: null });
  });

  test("sees a new login at once", async () => {
    const { agent, stepEnv, home } = await setUp(inOrder(), { env: noKey });
    expect((await agent.identify(stepEnv)).problem).not.toBeNull();
    const expiresAt = Date.now() + 86_400_000;
    const claudeAiOauth = {
      accessToken: "made-up",
      expiresAt,
      scopes: ["user:inference"],
      subscriptionType: "max",
    };
    writeFiles(home, { ".claude/.credentials.json": { claudeAiOauth } });
    expect(await agent.identify(stepEnv)).toMatchObject({
      login: expect.stringContaining("Claude max subscription"),
      billing: "subscription",
      problem: null,
    });
  });
});
