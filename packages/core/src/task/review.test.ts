import { expect, test } from "vitest";
import { implementPrompt } from "../agent/prompts.ts";
import { parseRemarks } from "../agent/remarks.ts";
import { resolveSettings } from "../project/resolve.ts";
import { checksIn } from "../verification/named-checks.ts";
import { describeVerdict } from "../verification/verdict.ts";
import { reviewerSettings } from "./review.ts";
import { briefing, drive, testReport } from "./testing/driver.ts";

const remark = { commit: "c-a", path: "a.js", line: 1, side: "new", code: "x", text: "Off by one" };
const reviewed = (driver, comments) =>
  driver.claim().report({ type: "finish_review", comments, problem: null });
const passed = (settings) =>
  drive({ review: true, ...settings })
    .approved()
    .attempt("a")
    .tests(null);

test("a reviewer's remarks go to the author once, and then stand beside an unchanged verdict", () => {
  const driver = reviewed(passed(), [remark]);
  expect(implementPrompt(driver.task, briefing(driver.task))).toMatch(/Off by one.*a model's opinion/s);
  const { task } = reviewed(driver.attempt("b").tests(null), [remark]).deliver();
  expect(task).toMatchObject({
    verification: { kind: "server", commit: "c-b" },
    comments: [{ isOpinion: true }, {}],
  });
  expect(describeVerdict(task)).toMatchObject({ label: "verified" });
  expect(describeVerdict(task).notes.at(-1).text).toContain("a model's opinion");
});

test("a review that breaks, or has no attempt left to ask for, holds nothing up", () => {
  expect(passed().claim().report({ type: "fail", cause: "No login" }).deliver().task.review.problem).toBe(
    "No login",
  );
  expect(reviewed(passed({ maxAttempts: 1 }), [remark]).deliver().task.state).toBe("done");
});

test("a review never follows failing tests, and its cost leaves the author's conversation alone", () => {
  expect(drive({ review: true }).approved().attempt("a").tests("s").wanted()).toEqual(["implement"]);
  const payer = { account: "other", billing: "api" };
  const { task } = passed().claim().report({ type: "report_review_cost", costUsd: 2, tokens: 0, payer });
  expect([task.costUsd, task.machine.conversationCosts]).toEqual([2, {}]);
});

test("another agent does not get the author's account or model", () => {
  const { settings } = drive({ account: "work", model: "opus", review: { agent: "codex" } }).task;
  expect(reviewerSettings(settings)).toMatchObject({ agent: "codex", account: null, model: null });
});

test("remarks are read from a list, and no list is not an empty one", () => {
  const fenced = '<remarks>\n```json\n[{"path":"a","line":"2","text":"[x]"}]\n```\n</remarks>';
  expect([fenced, "<remarks>[]</remarks>", "Looks good"].map(parseRemarks)).toEqual([
    [{ path: "a", line: 2, text: "[x]" }],
    [],
    null,
  ]);
});

test("checks merge by name, and false turns off one or all", () => {
  const detected = { checks: { lint: "l", types: "t" } };
  const names = (file) => checksIn(resolveSettings({ detected, file }).settings).map(({ name }) => name);
  expect([{}, { checks: { lint: false, format: "f" } }, { checks: false }].map(names)).toEqual([
    ["lint", "types"],
    ["format", "types"],
    [],
  ]);
});

test("a failed check is no pass, and mending it does not make the tests flaky", () => {
  const driver = drive().approved().attempt("a").claim();
  const checks = [
    { name: "lint", commit: "c-a", status: "failed", command: "l", summary: "", durationMs: 1 },
  ];
  const report = { ...testReport(driver.task, null), checks };
  expect(() => driver.report(report)).toThrow("did not pass");
  driver.report({ ...report, type: "report_failure", failure: { signature: "s", report: "Unused x" } });
  expect(driver.attempt("a").tests(null).task.findings).toEqual([]);
});
