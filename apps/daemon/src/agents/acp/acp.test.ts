import { existsSync } from "node:fs";
import { join } from "node:path";
import { createRunner } from "@shonin/host/run/runner";
import { expect, test } from "vitest";
import { isolate } from "../../workspace/isolation.ts";
import { createGemini } from "./gemini.ts";
import { setUpStandIn } from "./testing/stand-in.ts";

const prompt = (body) => `on["session/prompt"] = async (params) => { ${body} };`;
const reopened = { conversation: { id: "s1", isNew: false } };

test("chunks are joined, and the final message is the text after the last tool call", async () => {
  const { take, events, named } = await setUpStandIn(
    prompt(`console.log("A banner");
      text("I will "); text("look.");
      update("tool_call", { toolCallId: "a", title: "Shell", kind: "execute" });
      update("tool_call_update", { toolCallId: "a", rawInput: { command: "ls" }, status: "in_progress" });
      update("tool_call_update", { toolCallId: "a", status: "completed", rawOutput: "a.js" });
      text("All "); text("done.");`),
  );
  expect(await take()).toEqual({ conversationCostUsd: null, finalMessage: "All done." });
  expect(named).toEqual(["s1"]);
  expect(events).toMatchObject([
    { type: "agent_session" },
    { type: "agent_raw", text: "A banner" },
    { type: "agent_text", text: "I will look." },
    { type: "tool_call", tool: "execute", summary: "ls" },
    { type: "tool_result", text: "a.js", isError: false },
    { type: "agent_text", text: "All done." },
  ]);
});

test("permission is the guard's decision, and in planning is only for reads", async () => {
  const { take, eventsOf } = await setUpStandIn(
    prompt(`for (const call of [
        { kind: "read", title: "a.js" },
        { kind: "execute", title: "npm test" },
        { kind: "edit", locations: [{ path: "a.js" }] },
        { kind: "execute", title: "Publish", rawInput: { command: ["bash", "-c", "git push"] } },
        { kind: "edit", content: [{ type: "diff", path: ".git/config", newText: "" }] },
        { kind: "switch_mode" },
      ]) text(await ask(call) + " ");`),
  );
  const answers = () => eventsOf("agent_text").map(({ text }) => text.trim());
  await take();
  expect(answers()).toEqual([...Array(3).fill("allow_once"), ...Array(3).fill("reject_once")]);
  expect(eventsOf("tool_denied")[0].reason).toContain("`git push` is never allowed");
  await take({ access: "read" });
  expect(answers().slice(6)).toEqual(["allow_once", ...Array(5).fill("reject_once")]);
});

test("an agent that does not ask cannot write while it plans", async ({ skip }) => {
  const { take, folder, root } = await setUpStandIn(
    prompt(`try { require("node:fs").writeFileSync("stray", "") } catch ({ code }) { text(code) }`),
  );
  const runner = await createRunner({ ledger: join(root, "ledger") });
  if (!runner.containment.isIsolated) skip();
  const absent = join(root, "absent");
  const { runAgent: run } = isolate(runner, {
    home: absent,
    env: { HOME: root },
    needed: [root],
    logins: [],
    settings: { access: {}, agent: "acp", agentCommand: false },
  });
  expect(await take({ run, access: "read" })).toMatchObject({ finalMessage: "EROFS" });
  await take({ run });
  expect(existsSync(join(folder, "stray"))).toBe(true);
});

test("a loaded session leaves its read-only mode, takes the model, and is not replayed", async () => {
  const { take, eventsOf } = await setUpStandIn(`
    const select = (id, ...values) =>
      ({ id, name: id, category: id, type: "select", currentValue: values[0], options: values.map((value) => ({ value, name: value })) });
    const set = [];
    on.initialize = () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } });
    on["session/load"] = () => (text("History."), { configOptions: [select("mode", "plan", "build"), select("model", "small", "large")] });
    on["session/set_config_option"] = ({ value }) => (set.push(value), { configOptions: [] });
    ${prompt("text(set.join());")}`);
  await take({ ...reopened, model: "large" });
  expect(eventsOf("agent_text")).toMatchObject([{ text: "build,large" }]);
  expect((await take({ ...reopened, model: "huge" })).failure).toMatchObject({
    kind: "setup",
    message: expect.stringContaining("one of small, large"),
  });
});

test("only dollars above 0 are a cost, and they end the turn at the budget", async () => {
  const { take, agent, stepEnv, settings } = await setUpStandIn(
    prompt(`update("usage_update", { used: 1, size: 2, cost: JSON.parse(params.prompt[0].text) });`),
  );
  const costing = (amount, currency) => take({ prompt: JSON.stringify({ amount, currency }) });
  expect((await costing(0, "USD")).conversationCostUsd).toBeNull();
  expect((await costing(3, "EUR")).conversationCostUsd).toBeNull();
  expect((await agent.identify(stepEnv, settings)).lacks).toEqual(["cost", "guard", "pictures"]);
  expect(await costing(11, "USD")).toMatchObject({ conversationCostUsd: 11, failure: { kind: "budget" } });
  expect((await agent.identify(stepEnv, settings)).lacks).toEqual(["guard", "pictures"]);
});

test("the agent gets the account's listed variables, and no others of the daemon", async () => {
  const { take, stepEnv } = await setUpStandIn(prompt("text(process.env.A_KEY + ' ' + process.env.B_KEY);"), {
    env: { SHONIN_ACCOUNT_VARIABLES: "A_KEY", A_KEY: "account", B_KEY: "unlisted" },
  });
  expect((await take({ env: { ...stepEnv, A_KEY: "project" } })).finalMessage).toBe("account undefined");
});

test.each([
  ["no login", `on["session/new"] = () => fail(-32000, "Log in");`, "setup", "no login that works"],
  ["a rate limit", prompt(`await fail(-32603, "Rate limit reached");`), "rate_limit", "Rate limit"],
  ["a refusal", prompt(`return { stopReason: "refusal" };`), "error", "refused"],
  ["a full context", prompt(`return { stopReason: "max_tokens" };`), "conversation_lost", "tokens"],
  ["a crash", prompt(`console.error("Boom"); process.exit(3);`), "error", "code 3 and gave no result.\nBoom"],
  ["junk", `console.log("Usage: x"); process.exit(0);`, "setup", "Usage: x"],
  ["another version", "on.initialize = () => ({ protocolVersion: 9 });", "setup", "got 9"],
  ["silence", prompt(`text("Hm"); await never();`), "error", "said nothing", { idleMs: 1500 }],
  ["no greeting", "on.initialize = never;", "setup", "opened no", { startMs: 100 }],
])("%s is a failure that names the cause", async (_name, source, kind, words, patience) => {
  const { take } = await setUpStandIn(source, { patience });
  expect((await take()).failure).toMatchObject({ kind, message: expect.stringContaining(words) });
});

test("an agent that cannot load a session loses the conversation", async () => {
  const { take } = await setUpStandIn("");
  expect((await take(reopened)).failure.kind).toBe("conversation_lost");
});

test("a missing program or command is a matter of setup", async () => {
  const { take, agent, stepEnv, settings } = await setUpStandIn("");
  const { failure } = await take({ settings: { ...settings, agentCommand: "no-such-agent acp" } });
  expect(failure).toMatchObject({ kind: "setup", message: expect.stringContaining("Install it") });
  expect((await agent.identify(stepEnv, { ...settings, agentCommand: false })).problem).toContain(
    "agentCommand",
  );
  expect((await createGemini({}).identify({})).problem).toContain("@google/gemini-cli");
});
