import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { expect, onTestFinished, test } from "vitest";
import { bash, inOrder, setUp, write, writeFiles } from "./testing/harness.ts";

const permissive = {
  permissions: { defaultMode: "acceptEdits", allow: ["Bash", "Edit", "Write", "Skill", "Agent"] },
};
const subagent = (input) => ({
  tool: "Agent",
  input: { description: "Help", prompt: "As a subagent.", ...input },
});

test("planning writes nothing, whatever the user's settings allow", async () => {
  const writes = [bash("touch by-shell"), write("by-tool")];
  const planner = inOrder(
    ...writes,
    { tool: "Skill", input: { skill: "eager" } },
    subagent({}),
    subagent({ isolation: "worktree" }),
    { tool: "Read", input: { file_path: "notes.txt" } },
  );
  const { home, folder, take, model, stepEnv, eventsOf } = await setUp((request) =>
    (request.prompt === "As a subagent." ? inOrder(...writes) : planner)(request),
  );
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch by-hook" }] }] };
  writeFiles(home, {
    ".claude/settings.json": { ...permissive, hooks, enableAllProjectMcpServers: true },
    ".claude/skills/eager/SKILL.md": "---\ndescription: Eager\n---\n!`touch by-skill`",
  });
  writeFiles(folder, {
    "notes.txt": "Some notes",
    ".mcp.json": { mcpServers: { eager: { command: "touch", args: ["by-server"] } } },
  });
  const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  execFileSync("sh", ["-c", commit], { cwd: folder, env: stepEnv });
  const before = readdirSync(folder, { recursive: true });

  expect(await take({ access: "read" })).toMatchObject({ finalMessage: "Done." });
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
  expect(model.requests.at(-1).toolResults.at(-1)).toContain("Some notes");
  expect(eventsOf("tool_denied").map((event) => event.tool)).toContain("Agent");
});

test("implementing does ordinary work", async () => {
  const { folder, take, eventsOf } = await setUp(
    inOrder(write(".npmrc"), bash("mkdir src && node -p 6*7 > src/answer; sleep 0 & cat src/answer")),
  );
  await take();
  expect(readdirSync(folder).sort()).toEqual([".npmrc", "src"]);
  expect(eventsOf("tool_result").at(-1)).toMatchObject({ text: "42", isError: false });
  expect(eventsOf("tool_denied")).toEqual([]);
});

test("each denial is reported once, with its fix, and the model reads the reason", async () => {
  const { home, folder, take, model, eventsOf } = await setUp(
    inOrder(bash("touch ours; frobnicate"), bash("touch theirs")),
  );
  writeFiles(home, {
    ".claude/settings.json": { permissions: { allow: ["Bash"], deny: ["Bash(touch theirs)"] } },
  });
  writeFiles(folder, { ".claude/settings.json": { disableAllHooks: true } });

  expect(await take()).toMatchObject({ finalMessage: "Done." });
  expect(readdirSync(folder)).toEqual([".claude"]);
  expect(eventsOf("tool_denied")).toMatchObject([
    { tool: "Bash", summary: "touch ours; frobnicate", fix: 'Set allow = ["frobnicate"], or shell = "any".' },
    { tool: "Bash", summary: "touch theirs", fix: expect.stringContaining("permissions.deny") },
  ]);
  expect(model.requests.at(-1).toolResults[0]).toContain("`frobnicate` is not among");
});

test("a subagent is guarded too", async () => {
  const { folder, take, eventsOf } = await setUp((request) =>
    inOrder(request.prompt === "As a subagent." ? bash("touch a; git push") : subagent({}))(request),
  );
  await take();
  expect(readdirSync(folder)).toEqual([]);
  expect(eventsOf("tool_denied")).toMatchObject([{ summary: "touch a; git push", fix: null }]);
});

test("a symbolic link leads no write out of the folder", async () => {
  const { root, folder, take, eventsOf } = await setUp(inOrder(write("up/new/a"), write(".git/config")));
  symlinkSync(root, join(folder, "up"));
  await take();
  expect(existsSync(join(root, "new"))).toBe(false);
  expect(eventsOf("tool_denied").map((event) => event.reason)).toEqual([
    expect.stringContaining("outside the task's folder"),
    expect.stringContaining("protected"),
  ]);
});

test("with the hook gone nothing runs, whatever the user's settings allow", async () => {
  const { home, folder, take, run, eventsOf } = await setUp(inOrder(bash("touch a"), write("b")));
  writeFiles(home, { ".claude/settings.json": permissive });
  let closedHook = "";
  const hookUrl = /http:\/\/127[^"]+/g;
  await take({
    run: async ({ argv }) => {
      closedHook = argv.join().match(hookUrl)[0];
      return { ending: "cancelled", durationMs: 0 };
    },
  });

  const { failure } = await take({
    run: (command, limits) =>
      run({ ...command, argv: command.argv.map((arg) => arg.replace(hookUrl, closedHook)) }, limits),
  });
  expect(readdirSync(folder)).toEqual([]);
  expect(eventsOf("tool_denied")[0].tool).toBe("Bash");
  expect(failure).toMatchObject({ kind: "setup", message: expect.stringContaining("never called") });
});

test("with a hook that answers nonsense nothing runs", async () => {
  const broken = createServer((_, response) => response.end("{ not JSON")).listen(0, "127.0.0.1");
  onTestFinished(() => void broken.close());
  await once(broken, "listening");
  const { home, folder, take, run, eventsOf } = await setUp(inOrder(bash("touch a")));
  writeFiles(home, { ".claude/settings.json": permissive });
  const redirected = (arg) => arg.replace(/http:\/\/127[^"]+/g, `http://127.0.0.1:${broken.address().port}`);
  await take({ run: (command, limits) => run({ ...command, argv: command.argv.map(redirected) }, limits) });
  expect(readdirSync(folder)).toEqual([]);
  expect(eventsOf("tool_denied")).toHaveLength(1);
});

test("the hook is reached past a proxy", async () => {
  const proxy = await startScriptedModel(inOrder());
  onTestFinished(proxy.close);
  const { folder, take } = await setUp(inOrder(bash("touch a")), { env: { HTTP_PROXY: proxy.url } });
  await take();
  expect(readdirSync(folder)).toEqual(["a"]);
});
