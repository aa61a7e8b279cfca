import { expect, test } from "vitest";
import { render } from "../terminal/style.ts";
import { progressLines } from "./progress.ts";
import { requestLines } from "./request.ts";

const run = { commit: "a", outcome: "passed", summary: "The tests passed.", counts: null, failedTests: [] };
const checks = [{ name: "lint", commit: "a", status: "failed" }];
const report = "a.js:1 unused variable";
const shown = (lines) => render(lines.join("\n"), false);

test("a check that fails beside a passing run is shown as that, in progress and at a park", () => {
  const event = { type: "tests_finished", run, checks, failure: { report } };
  expect(shown(progressLines(event, Infinity))).toMatch(/The lint check failed.\n.*unused variable/);
  const parked = { reason: "stalled", message: "" };
  const task = { parked, testRuns: [run], checks, failureReport: report, denials: [] };
  expect(shown(requestLines(task, Infinity))).toMatch(/not a test but a check: lint\n.*unused variable/);
});
