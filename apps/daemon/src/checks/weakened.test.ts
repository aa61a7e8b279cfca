import { afterAll, beforeAll, expect, test } from "vitest";
import { startHost } from "../../../../test/support/sandbox.ts";
import { judgeCommit } from "./judge.ts";

const files = {
  "a.js": "one // eslint-disable-line\n",
  ".eslintrc": "TODO\n",
  ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: npm test\n      - run: npm run lint\n",
};
const settings = { test: "true", checks: { lint: "! grep -f .eslintrc a.js" } };
let machine;

beforeAll(async () => {
  machine = await startHost({ isolation: "off" });
});
afterAll(() => machine.stop());

async function audit(changed) {
  const { sandbox, change } = await machine.project(files, settings);
  const standards = { baseline: null, baselineReport: null, holdout: false };
  return (await judgeCommit(sandbox, await change(changed), standards)).audited;
}

test("a check that passes only under changed configuration is weakened", async () => {
  expect((await audit({ "a.js": "TODO\n", ".eslintrc": "FIXME\n" })).findings).toMatchObject([
    { kind: "checks_weakened", message: expect.stringContaining("lint"), hunks: [{ path: ".eslintrc" }] },
  ]);
});

test("a stricter check is not, and only new suppressions are listed", async () => {
  const changed = { "a.js": "// @ts-ignore\ntwo // eslint-disable-line\n", ".eslintrc": "TODO\nFIXME\n" };
  expect(await audit(changed)).toMatchObject({
    findings: [],
    audit: { suppressions: [{ path: "a.js", line: 1, text: "@ts-ignore" }] },
  });
});

test("a step that leaves CI is named", async () => {
  const { findings } = await audit({
    ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: npm test\n",
  });
  expect(findings).toMatchObject([
    { kind: "checks_weakened", message: expect.stringContaining("npm run lint") },
  ]);
});
