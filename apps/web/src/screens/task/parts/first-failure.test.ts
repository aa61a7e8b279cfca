import { expect, test } from "vitest";
import { findFirstFailure } from "./first-failure.ts";

test.each([
  ["TAP", "ok 1 - throws a RangeError\n", "not ok 2 - adds\nnot ok 3 - halves\n# fail 2"],
  ["mocha", "  1) adds\n  ✓ halves\n\n  1 passing\n", "  1 failing\n\n  1) adds\n  AssertionError"],
  ["pytest", "test_sum.py F.\n\n", "===== FAILURES =====\nE  assert 1 == 2\nFAILED test_sum.py"],
  ["go", "=== RUN TestSum\n", "--- FAIL: TestSum (0.00s)\nFAIL"],
  ["a crash", "$ node check.js\n", "TypeError: sum is not a function\n    at check.js:1"],
])("finds the first failure of %s", (_runner, before, failure) => {
  expect(findFirstFailure(before + failure)).toBe(before.length);
});

test("finds none in other output", () => {
  expect(findFirstFailure("sum gave -1\n")).toBeNull();
});
