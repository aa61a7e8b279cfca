import { expect, test } from "vitest";
import { defaultSettings } from "./settings.ts";
import { parseSettingsFile } from "./settings-file.ts";
import { settingsTemplate } from "./template.ts";

test.each([
  {},
  { test: `a "b" \\ 'c'\nd`, setup: false as const, copy: [".env"], env: { A: "1\n", B: "2" } },
])("%j reads back", (settings) =>
  expect(parseSettingsFile(settingsTemplate(settings))).toEqual({ settings }),
);

test("each example can be switched on, alone or with the rest", () => {
  const template = settingsTemplate({ copy: [] });
  for (const key of Object.keys(defaultSettings)) {
    const text = template.replace(`# ${key} = `, `${key} = `);
    expect(parseSettingsFile(text)).toEqual({ settings: { [key]: expect.anything() } });
  }
  expect(parseSettingsFile(template.replace(/^# (\w+ = )/gm, "$1"))).toHaveProperty("settings.allow");
});
