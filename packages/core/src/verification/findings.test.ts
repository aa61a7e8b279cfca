import { expect, test } from "vitest";
import { findFitting, findWeakening } from "./findings.ts";

test("a finding neither counts nor names a known failure", () => {
  const counts = { passed: 5, failed: 3, skipped: 0 };
  const run = { outcome: "failed", counts, failedTests: ["old", "rounds", "older"] };
  const report = { counts, failed: run.failedTests, broken: [] };
  const known = ["old", "older"];
  const expected = { message: expect.stringContaining(", 1 test fails."), tests: ["rounds"] };
  expect(findWeakening({ run, report, reach: "tests", hunks: [] }, known)).toMatchObject(expected);
  expect(findFitting([], run, [], known)).toMatchObject(expected);
});
