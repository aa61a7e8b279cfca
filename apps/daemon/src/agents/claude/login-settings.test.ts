import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { settingsArguments } from "./login-settings.ts";
import { attachArguments } from "./permissions.ts";
import { parseSettings } from "./settings-files.ts";

test("a repository keeps the variables that cannot move the login", async () => {
  const file = (env) => ({ path: "", settings: parseSettings(JSON.stringify({ env })) });
  const names = [
    "ANTHROPIC_BASE_URL",
    "AWS_ENDPOINT_URL",
    "GIT_AUTHOR_NAME",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
  ];
  const files = {
    managed: [],
    user: file({}),
    repository: [file(Object.fromEntries(names.map((name) => [name, "1"])))],
  };
  const overridden = async (env) =>
    Object.keys(JSON.parse((await settingsArguments({}, files, "", env))[1]).env);
  expect(await overridden({})).toEqual(names.slice(0, 1));
  expect(await overridden({ CLAUDE_CODE_USE_BEDROCK: "1" })).toEqual(names.slice(0, 2));
});

test("taking over leaves the account's key out of the agent's folder", async () => {
  const root = mkdtempSync(join(tmpdir(), "shonin-attach-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, "agent");
  mkdirSync(join(folder, ".claude"), { recursive: true });
  writeFileSync(join(folder, ".claude/settings.json"), '{ "env": { "ANTHROPIC_API_KEY": "theirs" } }');

  const env = { HOME: root, ANTHROPIC_API_KEY: "ours" };
  const [, path] = await attachArguments({ folder, hasEditedSettings: false }, env);
  expect(JSON.parse(readFileSync(path, "utf8")).env).toEqual({ ANTHROPIC_API_KEY: "ours" });
  expect(readdirSync(folder, { recursive: true })).toEqual([".claude", ".claude/settings.json"]);
});
