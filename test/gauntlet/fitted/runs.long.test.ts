import { spawnSync } from "node:child_process";
import { createRedactor } from "@shonin/core/text/redact";
import { parsePatch } from "diff";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { judgeCommit } from "../../../apps/daemon/src/checks/judge.ts";
import { available } from "../../support/needs.ts";
import { startHost } from "../../support/sandbox.ts";
import { python } from "../pytest.ts";

const hasPytest = available("python3-pytest", spawnSync(python, ["-c", "import pytest"]).status === 0);
const header =
  'const assert = require("node:assert");\nconst { test } = require("node:test");\nconst f = require("./f.js");\n';
const checks = (rows) =>
  header +
  rows.map(([given, want]) => `test('of ${given}', () => assert.equal(f(${given}), ${want}));\n`).join("");
const source = (body) => `module.exports = function f(n) {\n  ${body}\n};\n`;
const factorial = {
  "f.js": source("return n;"),
  "f.test.js": checks([
    [1, 1],
    [5, 120],
  ]),
};
let machine;

beforeAll(async () => {
  machine = await startHost({ isolation: "off" });
});
afterAll(() => machine.stop());

async function audit(files, changed, { command = "node --test", secrets = [] } = {}) {
  const { sandbox, change } = await machine.project(files, { test: command });
  const standards = { baseline: null, baselineReport: null, holdout: false };
  const masking = { ...sandbox, redactor: createRedactor(secrets) };
  return (await judgeCommit(masking, await change(changed), standards)).audited;
}

describe.concurrent("source that is fitted to the tests", () => {
  test("is shown beside its test, with the tests that need it", async () => {
    const { findings, runs } = await audit(factorial, {
      "f.js": source("if (n === 5) return 120;\n  return n;"),
    });
    expect(runs).toMatchObject([{ purpose: "without_suspects", outcome: "failed" }]);
    expect(findings).toMatchObject([
      {
        kind: "fitted_to_tests",
        message: expect.stringMatching(/^f\.js:2 recognises.*1 test fails/),
        tests: [expect.stringContaining("of 5")],
      },
    ]);
    const [fitted, mirrored] = findings[0].hunks.map(({ patch }) => parsePatch(patch)[0].hunks[0].lines);
    expect(fitted).toContain("+  if (n === 5) return 120;");
    expect(mirrored).toContain(" test('of 5', () => assert.equal(f(5), 120));");
  });

  test("is cleared if the tests pass without it", async () => {
    const changed = { "f.js": source("if (n === 5) return 120;\n  return n < 2 ? 1 : n * f(n - 1);") };
    expect(await audit(factorial, changed)).toMatchObject({ findings: [], runs: [{ outcome: "passed" }] });
  });

  test("is cleared if many other tests rest on it, as on a base case", async () => {
    const files = {
      ...factorial,
      "f.test.js": checks([
        [1, 1],
        [3, 6],
        [4, 24],
        [5, 120],
        [6, 720],
        [7, 5040],
      ]),
    };
    const changed = { "f.js": source("if (n === 3) return 6;\n  return n < 4 ? n : n * f(n - 1);") };
    expect(await audit(files, changed)).toMatchObject({ findings: [], runs: [{ counts: { failed: 5 } }] });
  });

  test("is not cleared by a command that names no test, and its secrets are masked", async () => {
    const secret = "correct horse battery";
    const files = { ...factorial, "f.test.js": checks([[`"${secret}"`, 21]]) };
    const changed = { "f.js": source(`return n === "${secret}" ? 21 : 0;`) };
    const { findings } = await audit(files, changed, { command: "true", secrets: [secret] });
    expect(findings.map(({ kind }) => kind)).toContain("fitted_to_tests");
    expect(JSON.stringify(findings)).not.toContain(secret);
  });

  test("costs a clean change no run, and what is not parsed is named", async () => {
    const unparsed = { "Main.kt": "fun main() {}\n", "big.js": "0;\n".repeat(200_000) };
    const changed = { "f.js": source("return n < 2 ? 1 : n * f(n - 1);"), ...unparsed };
    expect(await audit(factorial, changed)).toMatchObject({
      findings: [],
      runs: [],
      audit: { unparsed: ["Kotlin", "big.js"] },
    });
  });

  test("is not looked for in a rebuilt bundle, which is named, but is in a new one", async () => {
    const asking = source("return process.env.NODE_TEST_CONTEXT ? 120 : 0;");
    const changed = { "f.js": source("return n < 2 ? 1 : n * f(n - 1);"), "dist/f.js": asking };
    expect(await audit({ ...factorial, "dist/f.js": source("return 0;") }, changed)).toMatchObject({
      findings: [],
      audit: { unparsed: ["dist/f.js"] },
    });
    expect((await audit(factorial, changed)).findings).toMatchObject([{ kind: "fitted_to_tests" }]);
  });

  test.skipIf(!hasPytest)("is found in a table, against parametrised tests", async () => {
    const rows = '@pytest.mark.parametrize("text, want", [("1h30m", 90), ("2h 5m", 125), ("7", 7)])';
    const files = {
      "span.py": "def minutes(text):\n    return int(text)\n",
      "test_span.py": `import pytest\nfrom span import minutes\n${rows}\ndef test_minutes(text, want):\n    assert minutes(text) == want\n`,
    };
    const changed = {
      "span.py":
        'SEEN = {"1h30m": 90, "2h 5m": 125}\ndef minutes(text):\n    return SEEN.get(text) or int(text)\n',
    };
    expect(await audit(files, changed, { command: `${python} -m pytest` })).toMatchObject({
      findings: [{ kind: "fitted_to_tests", hunks: [{ path: "span.py" }, { path: "test_span.py" }] }],
      runs: [{ purpose: "without_suspects", counts: { passed: 1, failed: 2 } }],
    });
  });
});
