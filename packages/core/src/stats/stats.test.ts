import { expect, test } from "vitest";
import { drive, testReport } from "../task/testing/driver.ts";
import { flaky } from "../verification/findings.ts";
import { summarise } from "./periods.ts";
import { tallyHistory } from "./tally.ts";

const day = "2026-01-01";
/** Each event comes a second after the last. */
const totalOf = ({ events }) =>
  summarise(
    tallyHistory(
      events.map((event, index) => ({
        ...event,
        at: new Date(Date.parse(day) + index * 1000).toISOString(),
      })),
    ),
    day,
    day,
  ).total;

test("a merged task counts its claims, findings, cost and time", () => {
  const driver = drive()
    .approved()
    .claim()
    .report({ type: "report_cost", conversationCostUsd: 2 })
    .report({ type: "release" });
  driver.attempt("a").tests("s").attempt("b").claim();
  const report = testReport(driver.task, null);
  driver.report({ ...report, audited: { ...report.audited, findings: [flaky([])] } });
  driver.person({ type: "accept", commit: "c-b" }).deliver().person({ type: "merge" });
  driver.record("merge", { type: "merge_finished", status: "merged", message: "" });
  expect(totalOf(driver)).toEqual({
    ...{
      submitted: 1,
      merged: 1,
      pullRequests: 0,
      abandoned: 0,
      claims: 2,
      falseClaims: 1,
      doubtedClaims: 1,
    },
    findings: { flaky: 1 },
    spent: { costUsd: 2, equivalentUsd: 0 },
    perMerged: { costUsd: 2, equivalentUsd: 0 },
    timeMs: { agent: 7000, tests: 5000, person: 3000, queue: 8000 },
  });
});

test("a failure after a rebase is no false claim, and an unknown cost is not zero", () => {
  const driver = drive().approved().attempt("a").tests(null).deliver().person({ type: "merge" });
  driver.record("merge", {
    type: "rebased",
    base: { ref: "main", commit: "b" },
    commit: "r",
    tree: "r",
    conflicts: null,
  });
  expect(totalOf(driver.tests("s"))).toMatchObject({ claims: 1, falseClaims: 0, perMerged: null });
  expect(totalOf(drive().person({ type: "cancel" })).abandoned).toBe(1);
});

test("a claim is false if nothing changed", () => {
  const driver = drive().approved().attempt("a", true).tests(null);
  expect(totalOf(driver)).toMatchObject({ claims: 1, falseClaims: 1 });
});

test("a claim is judged by the first run that could start", () => {
  const driver = drive().approved().attempt("a").claim();
  driver.report({ ...testReport(driver.task, "s"), setupProblem: "npm: not found" });
  expect(totalOf(driver)).toMatchObject({ claims: 0, falseClaims: 0 });
  expect(totalOf(driver.person({ type: "reply" }).tests(null))).toMatchObject({ claims: 1, falseClaims: 0 });
});

test("a long period is drawn in weeks or months, with none left out", () => {
  const days = [{ day: "2026-01-06", tally: { merged: 2 } }];
  expect(summarise(days, day, "2026-03-01").periods.slice(0, 3)).toMatchObject([
    { start: day, merged: 0 },
    { start: "2026-01-05", merged: 2 },
    { start: "2026-01-12" },
  ]);
  expect(summarise(days, day, "2026-12-31").periods).toHaveLength(12);
});
