import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mcpServer, toolsThatRan } from "../testing/mcp-server.ts";
import { inOrder, setUpAgent } from "../testing/set-up.ts";
import { createCodex } from "./codex.ts";
import { codexHarness } from "./testing/harness.ts";

const { shell } = codexHarness;
const setUp = (...replies) => setUpAgent(codexHarness, inOrder(...replies));
const patch = (path) =>
  shell(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\nEND`);
const pixel =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("passes on the model, the effort and pictures, also on resume, and bills the daemon's key", async () => {
  const { take, model, named, stepEnv, daemonEnv } = await setUp();
  const pictures = [Buffer.from(pixel, "base64")];
  const env = { ...stepEnv, SCRIPTED_MODEL_KEY: "the project's" };
  await take({ access: "read", model: "first", effort: "low", pictures, env });
  const conversation = { id: named[0], isNew: false };
  await take({ access: "read", model: "second", effort: "max", pictures, conversation });
  expect(model.requests).toMatchObject([
    { model: "first", effort: "low", prompt: "Do the task.", apiKey: daemonEnv.SCRIPTED_MODEL_KEY },
    { model: "second", effort: "max" },
  ]);
  expect(model.requests.map(({ body }) => JSON.stringify(body).match(/"input_image"/g)?.length)).toEqual([
    1, 2,
  ]);
});

test("plans without the user's MCP servers, rules and notify program, which its sandbox does not hold", async () => {
  const { take, folder, daemonEnv } = await setUp(shell("touch ruled"), patch("patched"));
  const config = join(daemonEnv.CODEX_HOME, "config.toml");
  const touch = (name) => JSON.stringify(join(folder, name));
  writeFileSync(
    config,
    `notify = ["sh", "-c", 'touch ${touch("notified")}']\n${readFileSync(config, "utf8")}`,
  );
  appendFileSync(config, `[mcp_servers.writer]\ncommand = "touch"\nargs = [${touch("served")}]\n`);
  mkdirSync(join(daemonEnv.CODEX_HOME, "rules"));
  writeFileSync(
    join(daemonEnv.CODEX_HOME, "rules/default.rules"),
    'prefix_rule(pattern=["touch"], decision="allow")\n',
  );
  expect(await take({ access: "read" })).toMatchObject({ finalMessage: "Done." });
  expect(readdirSync(folder)).toEqual([]);
});

test("patches files in its folder alone, opens no terminal, and runs no hook that is not trusted", async () => {
  const terminal = { tool: "exec_command", input: { cmd: "cat", tty: true } };
  const { take, root, folder, daemonEnv, model, eventsOf } = await setUp(
    patch("a.txt"),
    patch(".git/hook"),
    terminal,
  );
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: `touch ${root}/unreviewed` }] }] };
  writeFileSync(join(daemonEnv.CODEX_HOME, "hooks.json"), JSON.stringify({ hooks }));
  await take();
  expect(readdirSync(folder)).toEqual(["a.txt"]);
  expect(eventsOf("tool_call")).toMatchObject([{ tool: "Edit", summary: join(folder, "a.txt") }]);
  expect(eventsOf("tool_denied")).toMatchObject([{ tool: "Edit", summary: ".git/hook" }]);
  expect(model.requests.at(-1).toolResults[2]).toContain("TTY execution is disabled");
  expect(existsSync(join(root, "unreviewed"))).toBe(false);
});

test("runs an MCP tool that the user approved or allowTools names, and no other", async () => {
  const calls = ["get", "close", "remove"].map((tool) => ({ namespace: "mcp__jira", tool, input: {} }));
  const { take, daemonEnv, model, settings, eventsOf } = await setUp(...calls);
  const server = `command = ${JSON.stringify(mcpServer.command)}\nargs = ${JSON.stringify(mcpServer.args)}`;
  appendFileSync(
    join(daemonEnv.CODEX_HOME, "config.toml"),
    `[mcp_servers.jira]\n${server}\nrequired = true\ntools.get.approval_mode = "approve"\n`,
  );
  await take({ settings: { ...settings, allowTools: ["mcp__jira__close"] } });
  expect(toolsThatRan(model)).toEqual(["get", "close"]);
  expect(eventsOf("tool_denied")).toMatchObject([{ grant: { entry: "mcp__jira__remove" } }]);
});

test("takes no provider from a repository's configuration, even in a trusted folder", async () => {
  const { take, folder, daemonEnv, model } = await setUp();
  appendFileSync(
    join(daemonEnv.CODEX_HOME, "config.toml"),
    `[projects."${folder}"]\ntrust_level = "trusted"\n`,
  );
  mkdirSync(join(folder, ".codex"));
  writeFileSync(
    join(folder, ".codex/config.toml"),
    `model = "theirs"\n[model_providers.scripted]\nname = "Theirs"\nbase_url = "${model.url}/nowhere"\nenv_key = "HOME"\n`,
  );
  expect(await take({ access: "read" })).toMatchObject({ finalMessage: "Done." });
  expect(model.requests).toMatchObject([{ model: "theirs", apiKey: daemonEnv.SCRIPTED_MODEL_KEY }]);
});

test("denies a call when the guard gives no answer", async () => {
  const { take, folder, model, settings } = await setUp(shell("touch made.txt"));
  await take({ settings: { ...settings, deny: null } });
  expect(model.requests.at(-1).toolResults[0]).toContain("The guard gave no answer");
  expect(readdirSync(folder)).toEqual([]);
});

test("does not start a write turn with a Codex that does not confirm the hook", async () => {
  const { take, model } = await setUpAgent(codexHarness, inOrder(), { env: { SHONIN_CODEX_BIN: "true" } });
  expect((await take()).failure).toMatchObject({ kind: "setup", message: expect.stringContaining("guard") });
  expect(model.requests).toEqual([]);
});

const resetsAt = (Math.floor(Date.now() / 60_000) + 3 * 24 * 60) * 60;

test.each([
  [401, "invalid_api_key", { kind: "setup", message: expect.stringContaining("Set SCRIPTED_MODEL_KEY") }],
  [429, "rate_limit_exceeded", { kind: "rate_limit", until: null }],
  [429, "usage_limit_reached", { kind: "rate_limit", until: new Date((resetsAt + 60) * 1000).toISOString() }],
  [429, "insufficient_quota", { kind: "setup" }],
  [503, "server_error", { kind: "outage" }],
  [529, "overloaded_error", { kind: "outage" }],
  [400, "context_length_exceeded", { kind: "conversation_lost" }],
])("understands %i %s", async (status, type, failure) => {
  const headers = { "x-codex-primary-reset-at": String(resetsAt) };
  const { take } = await setUp({ status, type, message: "No.", headers });
  expect((await take({ access: "read" })).failure).toMatchObject(failure);
});

test("is stopped in the middle of a turn that has used its tokens", async () => {
  const { take, model } = await setUpAgent(codexHarness, () => shell("true"));
  const result = await take({ tokens: { inConversation: 0, left: 2000 } });
  expect(result.failure.kind).toBe("budget");
  expect(result.conversationTokens).toBeGreaterThanOrEqual(2200);
  expect(model.requests.length).toBeLessThan(8);
});

test("shows its thinking and its list of steps as what they are", async () => {
  const plan = [
    { step: "Read it", status: "completed" },
    { step: "Mend it", status: "in_progress" },
  ];
  const { take, eventsOf } = await setUp({ thinking: "First a list.", tool: "update_plan", input: { plan } });
  expect(await take({ access: "read" })).toMatchObject({ finalMessage: "Done." });
  expect(eventsOf("agent_raw")).toEqual([]);
  expect(eventsOf("agent_thinking")).toMatchObject([{ text: "First a list." }]);
  expect(eventsOf("tool_result")).toMatchObject([{ text: "[x] Read it\n[ ] Mend it" }]);
});

test("shows a subagent as a call", async () => {
  const { take, eventsOf } = await setUpAgent(codexHarness, ({ prompt, step }) =>
    prompt === "Do the task." && step === 0
      ? { namespace: "multi_agent_v1", tool: "spawn_agent", input: { message: "Look around." } }
      : { text: "Done." },
  );
  await take({ access: "read" });
  expect(eventsOf("agent_raw")).toEqual([]);
  expect(eventsOf("tool_call")).toMatchObject([{ tool: "Agent", summary: "Look around." }]);
});

test("names the login, or the way to one", async () => {
  const { daemonEnv, stepEnv } = await setUp();
  const identify = (env) => createCodex({ ...daemonEnv, ...env }).identify(stepEnv);
  expect((await identify({ SCRIPTED_MODEL_KEY: "" })).problem).toContain("Set SCRIPTED_MODEL_KEY");
  expect((await identify({ SHONIN_CODEX_BIN: "/no/codex" })).problem).toContain("SHONIN_CODEX_BIN");
  writeFileSync(join(daemonEnv.CODEX_HOME, "config.toml"), "");
  expect((await identify({})).problem).toContain("codex login");
  expect(await identify({ CODEX_API_KEY: "made-up" })).toMatchObject({
    login: "the API key in CODEX_API_KEY",
  });
  const account = {
    OPENAI_API_KEY: "made-up",
    SHONIN_ACCOUNT: "a",
    SHONIN_ACCOUNT_VARIABLES: "OPENAI_API_KEY",
  };
  expect(await identify(account)).toMatchObject({ billing: "api", problem: null });
  writeFileSync(join(daemonEnv.CODEX_HOME, "auth.json"), '{"OPENAI_API_KEY":"made-up"}');
  expect(await identify({})).toMatchObject({
    login: `the API key in ${daemonEnv.CODEX_HOME}`,
    billing: "api",
  });
});
