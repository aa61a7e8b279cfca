import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../repository/git.ts";

export const demoPrompt = "median([10, 9, 2]) returns 2. Fix it.";

/** It has two bugs, so that a fix of the obvious one still fails. */
const files = {
  "median.mjs": `export function median(values) {
  const sorted = [...values].sort();
  const middle = Math.floor(sorted.length / 2);
  return sorted[middle];
}
`,
  "median.test.mjs": `import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "./median.mjs";

test("takes the middle value", () => assert.equal(median([3, 1, 2]), 2));
test("sorts by value, not as text", () => assert.equal(median([10, 9, 2]), 9));
test("averages the middle two of an even count", () => assert.equal(median([1, 2, 3, 4]), 2.5));
`,
  "shonin.toml": 'test = "node --test --test-reporter=spec"\n',
};

export async function makeDemoRepository(path: string, env: NodeJS.ProcessEnv): Promise<void> {
  await mkdir(path);
  for (const [name, content] of Object.entries(files)) await writeFile(join(path, name), content);
  const identity = ["-c", "user.name=shonin demo", "-c", "user.email=demo@shonin.invalid"];
  for (const args of [
    ["init", "--quiet", "--template=", "--initial-branch=main"],
    ["add", "--all"],
    [...identity, "commit", "--quiet", "--message", "Add median"],
  ]) {
    await git(path, args, { ...env, GIT_CONFIG_NOSYSTEM: "1" });
  }
}
