import { expect, test } from "vitest";
import { z } from "zod";
import { settingsPatchSchema, settingsSchema } from "./schema.ts";
import { defaultSettings } from "./settings.ts";

const messageFor = (value: unknown) => settingsPatchSchema.safeParse(value).error?.issues[0]?.message;

test.each([
  [{ memory: "lots" }, 'memory must be a size such as "3G"; got "lots"'],
  [{ test: " " }, "test must be a shell command"],
  [{ test: true }, "or false for none; got true"],
  [{ setup: "false" }, "without quotes"],
  [{ build: "a\0" }, "NUL"],
  [{ testTimeout: 90 }, "must be a duration"],
  [{ agentTimeout: "600h" }, "at most"],
  [{ maxAttempts: 0 }, "1 or more"],
  [{ test: "npm\u00a0test" }, "no-break space"],
  [{ budgetUsd: -1 }, "above 0"],
  [{ model: "--help" }, "model name"],
  [{ planEffort: "-x" }, 'one of "low"'],
  [{ allow: [""] }, "each entry of allow"],
  [{ env: { SHONIN_TOKEN: "x" } }, "may not start with SHONIN_"],
  [{ env: { "1A": "x" } }, "no digit first"],
  [{ env: { A: "\0" } }, "NUL"],
  [{ tset: "x" }, 'did you mean "test"?'],
  [{ budget: 1 }, 'did you mean "budgetUsd"?'],
  [{ colour: 1 }, "the settings are test, setup"],
])("%j is refused", (value, message) => {
  expect(messageFor(value)).toContain(message);
});

test.each(["/etc/hosts", "../x", "a/../../x", "..\\x", "~/.env", "C:\\x", ".", ".git/config"])(
  "copy refuses %j",
  (path) => expect(messageFor({ copy: [path] })).toContain("inside the repository"),
);

test("no message repeats a value of env", () => {
  for (const env of ["KEY=4242", ["KEY=4242"], { KEY: 4242 }, { "KEY=4242": "" }, { KEY: "4242\0" }]) {
    expect(messageFor({ env })).not.toContain("4242");
  }
});

test("a patch gains no defaults, and resolved settings tolerate a newer key", () => {
  expect(settingsPatchSchema.parse({ copy: ["./a/..b"] })).toEqual({ copy: ["./a/..b"] });
  expect(settingsSchema.parse({ ...defaultSettings, newer: 1 })).toEqual(defaultSettings);
});

test("the JSON Schema describes every key", () => {
  const described = Object.keys(defaultSettings).map((key) => [key, { description: expect.any(String) }]);
  expect(z.toJSONSchema(settingsPatchSchema)).toMatchObject({
    additionalProperties: false,
    properties: Object.fromEntries(described),
  });
});
