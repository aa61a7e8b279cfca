import { expect, test } from "vitest";
import { skipsAgent } from "./notes.ts";
import { drive, testReport } from "./testing/driver.ts";

const done = () => drive().approved().attempt("a").tests(null).deliver();
const finish = (driver, check, result) =>
  driver.send({ type: "report_check", check, seq: driver.task.machine.checks[check].seq, result });
const rebase = (driver, conflicts = null) =>
  finish(driver.person({ type: "merge" }), "merge", {
    type: "rebased",
    base: { ref: "main", commit: "moved" },
    commit: "c-rebased",
    tree: "rebased",
    conflicts,
  });
const conclude = (driver, status) =>
  finish(driver, "recheck", { type: "recheck_finished", status, message: "So.", run: null });
const failedRecheck = () => conclude(done().person({ type: "recheck" }), "broken");

test("a failed recheck holds a merge back until another recheck holds", () => {
  const driver = failedRecheck().person({ type: "recheck" });
  expect(() => driver.person({ type: "merge" })).toThrow(/failed its recheck/);
  conclude(driver, "unable");
  expect(() => driver.person({ type: "merge" })).toThrow(/failed its recheck/);
  conclude(driver.person({ type: "recheck" }), "holds");
  expect(driver.person({ type: "merge" }).task.merge.status).toBe("pending");
});

test("a failed recheck does not count against the commit that mends it", () => {
  const driver = failedRecheck().person({ type: "reply", text: "Mend it" });
  driver.attempt("b").tests(null).deliver();
  expect(driver.person({ type: "merge" }).task.merge.status).toBe("pending");
});

test("a conflict goes to the agent, though a person once took over and then accepted the findings", () => {
  const driver = drive().approved().attempt("a").tests("fails").attempt("b").tests("fails too");
  driver.attempt("a").tests(null);
  expect(driver.task.parked.reason).toBe("evidence");
  driver.person({ type: "take_over" }).person({ type: "accept", commit: "c-a" }).deliver();
  rebase(driver, { paths: ["a.js"], report: "CONFLICT" });
  expect(driver.task.state).toBe("implementing");
  expect(skipsAgent(driver.task)).toBe(false);
});

test("tests that cannot start on the new base park the task, and pay for no agent", () => {
  const driver = rebase(done()).claim();
  driver.report({ ...testReport(driver.task, "not found"), setupProblem: "No npm." });
  expect(driver.task.parked).toEqual({ reason: "setup", message: "No npm." });
});

test.each([
  ["admin", "pending"],
  ["owner", "refused"],
])("a reply by %s leaves the admin's merge %s", (by, status) => {
  const driver = rebase(done()).claim().report({ type: "park", reason: "setup", message: "Why" });
  expect(driver.person({ type: "reply", text: "Do more", by }).task.merge.status).toBe(status);
});
