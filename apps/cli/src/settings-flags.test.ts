import { expect, test } from "vitest";
import { readSettingsFlags } from "./settings-flags.ts";

test.each([
  [["checks.lint=make lint A=1", "checks.types=false"], { checks: { lint: "make lint A=1", types: false } }],
  [["checks=false", "mutation=false", "review=true"], { checks: false, mutation: false, review: true }],
  [["review.agent=codex", "review.effort=high"], { review: { agent: "codex", effort: "high" } }],
])("--set reads %j", async (set, settings) => {
  expect(await readSettingsFlags({ set })).toEqual(settings);
});

test.each(["checks.=a", "checks=lint", "review.modle=opus"])(
  "--set refuses %s, by its key",
  async (wrong) => {
    await expect(readSettingsFlags({ set: [wrong] })).rejects.toThrow(wrong.slice(0, 6));
  },
);
