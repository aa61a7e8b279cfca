import { expect, test } from "vitest";
import { settingsArguments } from "./login-settings.ts";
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
