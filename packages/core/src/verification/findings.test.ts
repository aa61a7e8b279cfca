import { expect, test } from "vitest";
import { findFitting, findWeakening } from "./findings.ts";

test("a finding neither counts nor names a known failure", () => {
  const counts = { passed: 5, failed: 3, skipped: 0 };
  const run = { outcome: "failed", counts, failedTests: ["old", "rounds", "older"] };
  const report = { counts, failed: run.failedTests, broken: [] };
  const known = ["old", "older"];
  const expected = { message: expect.stringContaining(", 1 test fails."), tests: ["rounds"] };
  expect(findWeakening({ run, report, reach: "tests", hunks: [] }, null, known)).toMatchObject(expected);
  expect(findFitting([], run, [], known)).toMatchObject(expected);
});

test("a run that fails no test clears changed tests only if it got through the base's", () => {
  const reportOf = (passed) => ({ counts: { passed, failed: 0, skipped: 0 }, failed: [], broken: [] });
  const judge = (passed, reach) => {
    const report = reportOf(passed);
    const run = { outcome: "failed", counts: report.counts, failedTests: [] };
    return findWeakening({ run, report, reach, hunks: [] }, reportOf(9), [])?.kind;
  };
  expect([judge(9, "tests"), judge(0, "additions")]).toEqual([undefined, undefined]);
  expect(judge(2, "tests")).toBe("tests_weakened");
});
