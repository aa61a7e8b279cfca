import { readFileSync } from "node:fs";
import { cutMarker } from "@shonin/core/text/cut";
import { readTestOutput } from "@shonin/core/verification/reports/read";
import { inspectTestCommand } from "@shonin/core/verification/test-command";
import { expect, test } from "vitest";
import { explainTestFailure } from "./failure.ts";
import { excuseKnownFailures, toBaseline } from "./tests.ts";

const fixtures = new URL(
  "../../../../packages/core/src/verification/reports/testing/fixtures/",
  import.meta.url,
);
const fixture = (name) => readFileSync(new URL(`${name}.txt`, fixtures), "utf8");

async function failedRun(command, output) {
  const shape = await inspectTestCommand(command, async () => null);
  const report = readTestOutput(output, shape);
  const last = { command, output, phase: "test", outcome: "failed", exitCode: 1, summary: "It failed." };
  return { shape, report, last, run: { ...last, failedTests: [...report.failed, ...report.broken] } };
}

async function knowing(command, output) {
  const { baseline } = toBaseline(await failedRun(command, output));
  return { baseline, settings: { knownFailures: [...new Set(baseline.failures)] } };
}

async function excused(command, onBase, onCommit) {
  return excuseKnownFailures(await knowing(command, onBase), await failedRun(command, onCommit)).run
    .knownFailures;
}

const twoSubtests = fixture("unittest");
const oneSubtest = twoSubtests.replace(/^FAIL: .* \[2\]$/m, "").replace("failures=2", "failures=1");
const vitestErrors = (count) => fixture("vitest-unhandled").replace(/1 error\b/, `${count} errors`);
const bunErrors = (count) =>
  ` 0 pass\n ${count} fail\n ${count} errors\nRan 2 tests across 2 files. [52.00ms]\n`;

test.each([
  ["python -m unittest", ["test_a.Math.test_divides", "test_b"], oneSubtest, twoSubtests],
  ["vitest", ["unhandled errors"], vitestErrors(2), vitestErrors(7)],
  ["bun test", ["unhandled errors"], bunErrors(1), bunErrors(2)],
  ["make test", ["exit.test.js"], fixture("vitest-exit"), fixture("vitest-exit").repeat(2)],
])("under %s, %j excuse no more failures than the base has", async (command, names, fewer, more) => {
  expect(await excused(command, fewer, more)).toBeUndefined();
  expect((await excused(command, more, more)).toSorted()).toEqual(names);
  expect((await excused(command, more, fewer)).toSorted()).toEqual(names);
});

test("the agent is told of a known test that fails more often", async () => {
  const { baseline, settings } = await knowing("python -m unittest", oneSubtest);
  const { report } = await explainTestFailure(
    { settings },
    await failedRun("python -m unittest", twoSubtests),
    baseline,
  );
  expect(report).toContain("  test_a.Math.test_divides\n");
  expect(report).not.toContain("  test_b\n");
});

test.each([
  ["go test ./...", "go/verbose", false],
  ["cargo test", "cargo/default", false],
  ["node --test", "node-tap", false],
  ["make test", "vitest-default", false],
  ["vitest a; vitest b", "vitest-default", false],
  ["vitest && tsc", "vitest-default", true],
  ["jest", "jest-default", true],
])("with its output cut, %s printing %s is excused: %s", async (command, printed, isExcused) => {
  const output = fixture(printed);
  expect(await excused(command, output, output)).toBeDefined();
  expect(Boolean(await excused(command, output, cutMarker(9) + output))).toBe(isExcused);
});

test("a file that jest counts as failed, and whose name was cut, is not excused", async () => {
  const output = fixture("jest-default");
  const cut = output.replace(/^.*FAIL.*broken\.test\.js.*\n.*Test suite failed to run.*$/m, cutMarker(9));
  expect(await excused("jest", output, cut)).toBeUndefined();
});
