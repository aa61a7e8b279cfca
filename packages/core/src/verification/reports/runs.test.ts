import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inspectTestCommand } from "../test-command.ts";
import { readJUnit, readTestOutput } from "./read.ts";

const fixture = (name) => readFileSync(new URL(`testing/fixtures/${name}.txt`, import.meta.url), "utf8");
const brief = (report) =>
  report && `${report.counts.passed} passed, ${report.counts.failed} failed, ${report.broken.length} broken`;

test.each([
  // Retries and expected failures
  ["jest", "jest-retry", [2, 0, 0]],
  ["vitest", "vitest-retry", [2, 0, 0]],
  ["pytest --reruns 1", "pytest/retry", [2, 0, 0]],
  ["jest || jest --onlyFailures", "jest-again", [3, 0, 0]],
  ["pytest || pytest --lf", "pytest/again", [2, 0, 0]],
  ["node --test || node --test", "node-again", [1, 0, 0]],
  ["for i in 1 2; do node --test && break; done", "node-again", [1, 0, 0]],
  // What only looks like a retry
  ["node --test; TZ=UTC node --test", "node-again", [1, 1, 0]],
  ["node --test a || node --test b", "node-again", [1, 1, 0]],
  ["jest || jest --onlyFailures", "jest-default jest-none", [4, 1, 1]],
  ["mocha || mocha", "mocha-spec mocha-only", [5, 1, 0]],
  // Nested runners
  ["jest", "jest-nested", [1, 0, 0]],
  ["make test", "vitest-nested", [1, 0, 0]],
  ["node build.js && mocha | cat", "mocha-nested", [1, 0, 0]],
  ["node --test", "node-nested-spec", [1, 0, 0]],
  ["tox", "pytest/nested", [1, 0, 0]],
  // What only looks nested
  ["mocha a; mocha b", "mocha-spec mocha-only", [5, 1, 0]],
  ["node run.js; mocha b", "mocha-spec mocha-only", [5, 1, 0]],
  ["npx lerna exec mocha", "mocha-spec mocha-only", [5, 1, 0]],
  ["./all", "jest-default mocha-only", [5, 1, 1]],
  // A hidden exit code
  ["node --test | tail -12", "node-tail", [0, 1, 0]],
  ["node --test | tail -22", "node-spec-tail", [0, 0, 1]],
  ["mocha | tail -7", "mocha-tail", [0, 0, 1]],
  ["go test ./... || true", "go/plain", [0, 0, 2]],
  ["vitest || true", "vitest-unhandled", [1, 0, 1]],
  // No tests
  ["jest --passWithNoTests", "jest-none", [0, 0, 0]],
  ["vitest --passWithNoTests", "vitest-none", [0, 0, 0]],
  ["mocha", "mocha-none", [0, 0, 0]],
  ["node --test", "node-none", [0, 0, 0]],
  ["go test ./...", "go/none", [0, 0, 0]],
  ["vitest --passWithNoTests && ava", "vitest-none", null],
  // Workspaces, and more runners
  ["pnpm -r test", "pnpm-workspace", [1, 1, 0]],
  ["bun run --filter '*' test", "bun-workspace", [1, 1, 0]],
  ["python manage.py test", "unittest", [1, 1, 1]],
  ["pnpm -r --no-bail test", "pnpm-tap", [3, 1, 0]],
  ["turbo run test --continue", "turbo", [3, 1, 0]],
  ["bundle exec rspec", "rspec-broken", [0, 0, 1]],
  ["cargo nextest run", "nextest-stopped", [1, 1, 0]],
  ["cargo nextest run && cargo test", "nextest cargo/default", [7, 2, 0]],
  ["bun test", "bun", [2, 1, 1]],
])("%s, printing %s", async (command, printed, counts) => {
  const shape = await inspectTestCommand(command, async () => null);
  const report = readTestOutput(printed.split(" ").map(fixture).join(""), shape);
  expect(brief(report)).toBe(counts && `${counts[0]} passed, ${counts[1]} failed, ${counts[2]} broken`);
});

test("Maven names the test that failed, and not the one that passed on a rerun", () => {
  expect(readTestOutput(fixture("maven"))).toMatchObject({
    counts: { passed: 2, failed: 1 },
    failed: ["MathTest.divides"],
  });
});

const NEXTEST = ["calc tests::adds", "calc tests::divides", "calc tests::flaky", "calc::outer outside"];
const MINITEST = ["adds", "divides", "logs", "raises"].map((name) => `SumTest#test_${name}`);

test.each([
  ["nextest", [3, 1, 1], ["calc tests::divides"], NEXTEST],
  ["nextest-retry", [3, 1, 1], ["calc tests::divides"], NEXTEST],
  ["rspec", [2, 1, 1], ["spec/sum_spec.rb > Sum with zero divides"], undefined],
  ["minitest", [2, 2, 1], [MINITEST[1], MINITEST[3]], undefined],
  ["minitest-verbose", [2, 2, 1], [MINITEST[1], MINITEST[3]], MINITEST],
  ["turbo", [3, 1, 0], ["divides b"], ["adds a", "adds b", "divides a", "divides b"]],
])("%s names its tests", (name, [passed, failed, skipped], failures, ran) => {
  const report = readTestOutput(fixture(name));
  expect(report).toMatchObject({ counts: { passed, failed, skipped }, failed: failures, broken: [] });
  expect(report.ran?.sort()).toEqual(ran);
});

test.each(["maven", "gradle"])(
  "%s's files take the place of what it printed, beside other runners",
  (tool) => {
    const files = [fixture(`${tool}-junit`)];
    const report = readTestOutput(fixture(tool), undefined, files);
    expect(report).toMatchObject({ failed: ["calc.MathTest > divides"], broken: [] });
    expect(report.ran.sort()).toEqual(["adds", "divides"]);
    expect(brief(readTestOutput(fixture(tool) + fixture("rspec"), undefined, files))).toBe(
      "3 passed, 2 failed, 0 broken",
    );
  },
);

test("a Gradle task that fails outside the tests is a failure of its own", () => {
  const output = "Execution failed for task ':b:compileJava'.\n> Compilation failed\n";
  expect(readTestOutput(output, undefined, [fixture("gradle-junit")]).broken).toEqual([":b:compileJava"]);
});

const suite = (name, classname, ...bodies) =>
  `<testsuite name="${name}">${bodies.map((body) => `<testcase classname="${classname}" name="adds">${body}</testcase>`).join("")}</testsuite>`;

test.each([
  [suite("a.MathTest", "a.MathTest", "<flakyFailure/><flakyError/>"), 1, 0],
  [suite("a.MathTest", "a.MathTest", "<failure/><rerunFailure/>"), 0, 1],
  [suite("a.MathTest", "a.MathTest", "<failure/>", "<failure/>", ""), 1, 0],
  [suite("a.MathTest", "a.MathTest", "", "<failure/>"), 1, 1],
  [suite("a.MathTest", "a.MathTest", "<failure/>", "<skipped/>"), 0, 1],
  [suite("pytest", "test_a", "", "<failure/>"), 0, 1],
  [suite("a.test.js", "a.test.js", "<failure/>", ""), 1, 1],
])("%s has %i passed and %i failed", (xml, passed, failed) => {
  expect(readJUnit(xml).counts).toMatchObject({ passed, failed });
});
