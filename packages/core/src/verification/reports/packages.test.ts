import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inspectTestCommand, unreachedCommands } from "../test-command.ts";
import { readReportFile, readTestOutput } from "./read.ts";

const fixture = (name) => readFileSync(new URL(`testing/fixtures/${name}.txt`, import.meta.url), "utf8");
const PNPM = "pnpm -r --no-bail test";

/** In the fixtures, a fails a test, b fails under a runner that is not read, and c passes its tests and fails tsc. */
function inspect(command, a = "vitest run") {
  const scripts = { a, b: "ava", c: "vitest run && tsc" };
  const files = { "pnpm-lock.yaml": "importers:\n  packages/a: {}\n  packages/b: {}\n  packages/c: {}\n" };
  for (const [name, test] of Object.entries(scripts))
    files[`packages/${name}/package.json`] = JSON.stringify({ name, scripts: { test } });
  return inspectTestCommand(command, async (path) => files[path] ?? null);
}

test.each([
  [PNPM, "pnpm", ["packages/b test", "packages/c test"]],
  ["pnpm -r --no-bail --workspace-concurrency=1 test", "pnpm-serial", ["b", "c"]],
  ["npm test --workspaces", "npm", ["b", "c"]],
  ["bun run --filter '*' test", "bun", ["b test", "c test"]],
  ["turbo run test --continue", "turbo", ["b:test", "c:test"]],
])("under %s, a package that fails in no test is broken", async (command, printed, broken) => {
  const [output, shape] = [fixture(`workspace/${printed}`), await inspect(command)];
  expect(readTestOutput(output, shape)).toMatchObject({ failed: ["net.test.mjs > needs network"], broken });
  expect(unreachedCommands(shape, output)).toEqual(
    broken.map((name) => `anything after the failure of ${name}`),
  );
});

test("a package's failure keeps only its own commands from running", async () => {
  const output = fixture("workspace/pnpm").replace(/([bc] test: )Failed/g, "$1Done");
  expect(readTestOutput(output, await inspect(PNPM)).broken).toEqual([]);
  expect(unreachedCommands(await inspect(PNPM), output)).toEqual([]);
  expect(unreachedCommands(await inspect(`${PNPM} && eslint .`, "vitest run && tsc"), output)).toEqual([
    "tsc (in packages/a)",
    "eslint .",
  ]);
  const byName = await inspect("npm test --workspaces", "vitest run && tsc");
  expect(unreachedCommands(byName, fixture("workspace/npm"))).toContain("tsc (in a)");
});

test("a package that the command lets fail does not fail a passing run", async () => {
  const output = fixture("workspace/pnpm").replace(/^packages\/a .*\n/gm, "");
  expect(readTestOutput(output, await inspect(PNPM), [], 0).broken).toEqual([]);
  expect(readTestOutput(output, await inspect(PNPM), [], 1).broken).toHaveLength(2);
});

test("a workspace with no readable run has unknown counts", async () => {
  const output = fixture("workspace/pnpm").replace(/^packages\/[ac] .*\n/gm, "");
  expect(readTestOutput(output, await inspect(PNPM))).toBeNull();
});

test("a workspace's failure that a test printed is none", async () => {
  const output = `npm error workspace b@1.0.0\n${fixture("vitest-other")}`;
  expect(readTestOutput(output, await inspect("vitest")).broken).toEqual([]);
});

test("a report file accounts for one package's failure", async () => {
  const read = async (printed) =>
    readReportFile(fixture("vitest-junit"), fixture(printed), await inspect(PNPM)).broken;
  expect(await read("pnpm-workspace")).toEqual(["broken.test.js"]);
  expect(await read("workspace/pnpm")).toContain("packages/b test");
});
