import { expect, test } from "vitest";
import pinned from "../../../../tools/agents/package.json" with { type: "json" };
import { isNewerThanProbed, lastProbedVersions } from "./probed.ts";

const [major, minor, patch] = lastProbedVersions.claude.split(".").map(Number);

test("the pinned CLI is the one last probed", () => {
  expect(lastProbedVersions.claude, "Run `npm run probes`, then update probed.ts and docs/probes.md").toBe(
    pinned.dependencies["@anthropic-ai/claude-code"],
  );
});

test.each([
  [`${major}.${minor}.${patch + 1}`, true],
  [`${major}.${minor}.${patch + 1} (Claude Code)`, true],
  [`${major}.${minor}.100000`, true],
  [`${major}.${minor + 1}.0`, true],
  [`v${major + 1}.0.0-beta.1`, true],
  [lastProbedVersions.claude, false],
  [`${lastProbedVersions.claude}-beta.9`, false],
  [`${major - 1}.${minor + 1}.${patch + 1}`, false],
  ["unknown", false],
  ["", false],
])("claude %j is newer: %s", (version, isNewer) => {
  expect(isNewerThanProbed("claude", version)).toBe(isNewer);
});

test.each(["codex", "constructor"])("%s has no probes, so it is never newer", (agent) => {
  expect(isNewerThanProbed(agent, "99.0.0")).toBe(false);
});
