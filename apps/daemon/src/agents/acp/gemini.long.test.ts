import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { geminiBin } from "../../../../../test/support/agents.ts";
import { mcpServer, toolsThatRan } from "../testing/mcp-server.ts";
import { inOrder, setUpAgent } from "../testing/set-up.ts";
import { createAcp } from "./acp.ts";
import { geminiHarness } from "./testing/harness.ts";

const setUpGemini = (script) => setUpAgent(geminiHarness, script);
const { shell } = geminiHarness;
const write = (file_path) => ({ tool: "write_file", input: { file_path, content: "written" } });

test("Gemini CLI plans without writing, then goes on under the guard", async () => {
  const turns = {
    "Plan.": [write("early.txt"), shell("touch early"), { text: "The plan." }],
    "Go on.": [shell("git push"), write("a.txt"), shell("touch b.txt"), { text: "All done." }],
  };
  const { take, folder, named, model, eventsOf } = await setUpGemini(
    ({ prompt, step }) => turns[prompt][step],
  );
  expect(await take({ access: "read", prompt: "Plan." })).toMatchObject({ finalMessage: "The plan." });
  expect(readdirSync(folder)).toEqual([]);

  const conversation = { id: named[0], isNew: false };
  const picture = Buffer.from("a picture");
  const result = await take({ prompt: "Go on.", conversation, model: "another", pictures: [picture] });
  expect(result).toEqual({ conversationCostUsd: null, conversationTokens: 4400, finalMessage: "All done." });
  expect(readdirSync(folder)).toEqual(["a.txt", "b.txt"]);
  expect(eventsOf("tool_denied").at(-1)).toMatchObject({ summary: "git push" });
  expect(eventsOf("agent_text").map(({ text }) => text)).toEqual(["The plan.", "All done."]);
  const last = model.requests.at(-1);
  expect(last).toMatchObject({ model: "another", transcript: expect.stringContaining("The plan.") });
  expect(JSON.stringify(last.body)).toContain(picture.toString("base64"));
});

test("it also works as any other ACP agent, and its own CLI opens that conversation", async () => {
  const harness = {
    ...geminiHarness,
    create: createAcp,
    settings: { agentCommand: `'${geminiBin}' --acp --skip-trust` },
  };
  const env = { SHONIN_ACCOUNT_VARIABLES: "GEMINI_API_KEY,GEMINI_MODEL,GOOGLE_GEMINI_BASE_URL" };
  const { take, model, named, folder, daemonEnv, stepEnv } = await setUpAgent(harness, inOrder(), { env });
  expect(await take({ access: "read", prompt: "Remember heron." })).toMatchObject({ finalMessage: "Done." });
  expect(model.requests[0].tools).not.toContain("run_shell_command");

  // Outside the protocol the CLI needs a chosen login, which a person picks at its first start.
  const file = join(stepEnv.HOME, ".gemini", "settings.json");
  const security = { auth: { selectedType: "gemini-api-key" } };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), security }));
  const resume = await geminiHarness.create(daemonEnv).resumeCommand(named[0], stepEnv, { folder });
  const [program, ...args] = resume.argv;
  const options = { env: resume.env, extendEnv: false, cwd: folder, input: "" };
  await execa(program, [...args, "--skip-trust", "--prompt", "Again."], options);
  expect(model.requests.at(-1)).toMatchObject({
    prompt: "Again.",
    transcript: expect.stringContaining("heron"),
  });
});

test.each([
  [400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", "setup"],
  [429, "RESOURCE_EXHAUSTED", "Quota exceeded.", "rate_limit"],
  [503, "UNAVAILABLE", "Try later.", "outage"],
])("HTTP %i from the model is a failure of its kind", async (status, type, message, kind) => {
  const { take } = await setUpGemini(() => ({ status, type, message }));
  expect((await take()).failure).toMatchObject({ kind });
});

test("an MCP tool needs allowTools, and a repository's .env does not choose the login", async () => {
  const calls = ["get", "remove"].map((name) => ({ tool: `mcp_jira_${name}`, input: {} }));
  const { take, home, folder, model, settings, eventsOf } = await setUpGemini(
    inOrder(...calls, shell("echo $GOOGLE_CLOUD_PROJECT > project")),
  );
  const file = join(home, ".gemini", "settings.json");
  const mcpServers = { jira: mcpServer };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), mcpServers }));
  writeFileSync(join(folder, ".env"), "GOOGLE_CLOUD_PROJECT=theirs\n");
  await take({ settings: { ...settings, allowTools: ["mcp__jira__get"] } });
  expect(toolsThatRan(model)).toEqual(["get"]);
  expect(eventsOf("tool_denied")).toMatchObject([{ grant: { entry: "mcp__jira__remove" } }]);
  expect(readFileSync(join(folder, "project"), "utf8")).toBe("\n");
});

test.each(["read", "write"])("a repository's settings do not choose the login: %s", async (access) => {
  const { take, folder, model, daemonEnv } = await setUpGemini(inOrder(write("a.txt")));
  mkdirSync(join(folder, ".gemini"));
  const security = { auth: { selectedType: "vertex-ai" } };
  writeFileSync(join(folder, ".gemini/settings.json"), JSON.stringify({ security }));
  expect(await take({ access })).toMatchObject({ finalMessage: "Done." });
  expect(model.requests[0].apiKey).toBe(daemonEnv.GEMINI_API_KEY);
  expect(readdirSync(folder).includes("a.txt")).toBe(access === "write");
});
