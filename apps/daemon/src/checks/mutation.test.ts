import { readTestOutput } from "@shonin/core/verification/reports/read";
import { expect, test } from "vitest";
import { judgeMutant } from "./mutation.ts";

const passed = (count) => ` Test Files  1 passed (1)\n      Tests  ${count} passed (${count})\n`;
const unloaded = (cause) =>
  `FAIL a.test.ts\n  ● Test suite failed to run\n\n    ${cause}\n\nTest Suites: 1 failed, 1 total\nTests:       0 total\n`;
const trace = "Error: no\n    at a (a.js:1:1)\n";
const lint = "  1:5  error  Unexpected constant condition  no-constant-condition\n";

test.each([
  [
    "a coloured type error",
    "not_built",
    unloaded("a.ts:3:10 - \x1b[91merror\x1b[0m\x1b[90m TS18048: \x1b[0m"),
  ],
  ["a lint before the tests", "not_built", lint],
  ["a lint after the tests", "not_built", passed(5) + lint],
  ["a lint after tests that log a trace", "not_built", trace + passed(5) + lint],
  ["a failed test", "noticed", " Test Files  1 failed (1)\n      Tests  1 failed | 4 passed (5)\n"],
  ["a file that throws as it loads", "noticed", unloaded("TypeError: a is not a function")],
  ["a crash of the second runner", "noticed", passed(3) + trace],
])("a mutant that ends in %s is %s", (_, outcome, output) => {
  const tested = {
    run: { outcome: "failed" },
    last: { phase: "test", output },
    report: readTestOutput(output),
  };
  expect(judgeMutant(tested, { counts: { passed: 5, failed: 0 } })).toBe(outcome);
});
