import { expect, test } from "vitest";
import { findSecrets, flaky } from "../verification/findings.ts";
import { messageToKeep, refusedByHook } from "./landing.ts";
import { whyNotLand } from "./merge.ts";
import { skipsAgent } from "./notes.ts";
import { drive, testReport } from "./testing/driver.ts";

const done = () => drive().approved().attempt("a").tests(null).deliver();
const rebase = (driver, conflicts = null) =>
  driver.person({ type: "merge" }).record("merge", {
    type: "rebased",
    base: { ref: "main", commit: "moved" },
    commit: "c-rebased",
    tree: "rebased",
    conflicts,
  });
const conclude = (driver, status) =>
  driver.record("recheck", { type: "recheck_finished", status, message: "So.", run: null });
const failedRecheck = () => conclude(done().person({ type: "recheck" }), "broken");

test("a failed recheck holds a merge back until another recheck holds", () => {
  const driver = failedRecheck().person({ type: "recheck" });
  expect(conclude(driver, "unable").task.recheck.status).toBe("broken");
  expect(() => driver.person({ type: "merge" })).toThrow(/failed its recheck/);
  conclude(driver.person({ type: "recheck" }), "holds");
  expect(driver.person({ type: "merge" }).task.merge.status).toBe("pending");
});

test("a merge that waited for a second recheck is still held back if that could not run", () => {
  const { task } = conclude(failedRecheck().person({ type: "recheck" }).person({ type: "merge" }), "unable");
  expect(whyNotLand(task, task.merge)).toMatch(/failed its recheck/);
});

test("a failed recheck does not count against the commit that mends it", () => {
  const driver = failedRecheck().person({ type: "reply", text: "Mend it" });
  driver.attempt("b").tests(null).deliver();
  expect(driver.person({ type: "merge" }).task.merge.status).toBe("pending");
});

test("a failed recheck is told to the agent, and the same files do not then pass unremarked", () => {
  const driver = failedRecheck().person({ type: "reply", text: "Mend it" });
  expect(driver.task.machine.notes).toMatchObject([
    { text: expect.stringContaining("So.") },
    { text: "Mend it" },
  ]);
  expect(driver.attempt("a").tests(null).task).toMatchObject({
    state: "needs_human",
    findings: [{ kind: "flaky" }],
  });
});

test("a merge that names a commit is refused once the task is at another", () => {
  const driver = done().person({ type: "reply", text: "More" }).attempt("b").tests(null).deliver();
  expect(() => driver.person({ type: "merge", commit: "c-a" })).toThrow(/at commit c-b, not c-a/);
  expect(driver.person({ type: "merge", commit: "c-b" }).task.merge.status).toBe("pending");
});

test("a message that was cancelled unread gets no turn when the earlier commit is merged", () => {
  const driver = done().person({ type: "reply", text: "More" }).person({ type: "say", text: "And drop X" });
  expect(
    rebase(driver.person({ type: "cancel" }))
      .tests(null)
      .wanted(),
  ).toEqual(["deliver"]);
});

test.each([
  ["tests_weakened", "-a\n+b\n", "verifying"],
  ["tests_weakened", "Binary files a/t.png and b/t.png differ\n", "needs_human"],
  ["tests_weakened", "-a\n+b\n[The diff is cut here.]\n", "needs_human"],
  ["tests_vanished", "-a\n+b\n", "needs_human"],
])("an accepted %s with the patch %j leaves the next attempt %s", (kind, patch, state) => {
  const findings = [{ kind, message: "So.", tests: ["t"], hunks: [{ path: "t", patch }], accepted: null }];
  const pass = (driver) => {
    const report = testReport(driver.claim().task, null);
    return driver.report({ ...report, audited: { ...report.audited, findings } });
  };
  const driver = pass(drive().approved().attempt("a")).person({ type: "accept", commit: "c-a" }).deliver();
  expect(pass(driver.person({ type: "reply", text: "More" }).attempt("b")).task.state).toBe(state);
});

test("findings are accepted only once a person's work in the folder is stored, and a conflict then goes to the agent", () => {
  const driver = drive().approved().attempt("a").tests("fails").attempt("b").tests("fails too");
  driver.attempt("a").tests(null).person({ type: "take_over" });
  const accept = () => driver.person({ type: "accept", commit: "c-a" });
  expect(accept).toThrow(/Reply first/);
  driver.person({ type: "reply", text: null }).attempt("a").tests(null);
  accept().deliver();
  rebase(driver, { paths: ["a.js"], report: "CONFLICT" });
  expect(driver.task.state).toBe("implementing");
  expect(skipsAgent(driver.task)).toBe(false);
});

test("tests that cannot start on the new base park the task, and pay for no agent", () => {
  const driver = rebase(done()).claim();
  driver.report({ ...testReport(driver.task, "not found"), setupProblem: "No npm." });
  expect(driver.task.parked).toMatchObject({ reason: "setup", message: "No npm." });
});

test.each([
  ["admin", "pending"],
  ["owner", "refused"],
])("a reply by %s leaves the admin's merge %s", (by, status) => {
  const driver = rebase(done()).claim().report({ type: "park", reason: "setup", message: "Why" });
  expect(driver.person({ type: "reply", text: "Do more", by }).task.merge.status).toBe(status);
});

const weakened = (line, at) => ({
  ...flaky([]),
  kind: "tests_weakened",
  hunks: [{ path: "a.test.js", patch: `@@ -${at} +${at} @@\n context ${at}\n-expect(1)\n+${line}` }],
});

test.each([
  ["the same lines at another place", weakened("expect(2)", 1), weakened("expect(2)", 9), null, true],
  ["the same lines after a conflict", weakened("expect(2)", 1), weakened("expect(2)", 9), "resolved", true],
  ["other lines", weakened("expect(2)", 1), weakened("expect(3)", 1), null, false],
  ["a secret in the same files", findSecrets([".env"]), findSecrets([".env"]), null, true],
  [
    "a secret in files that the agent has changed",
    findSecrets([".env"]),
    findSecrets([".env"]),
    "resolved",
    false,
  ],
])("after a rebase, an acceptance and %s", (_, first, second, resolution, holds) => {
  const passWith = (driver, finding) => {
    const report = testReport(driver.task, null);
    return driver.claim().report({ ...report, audited: { ...report.audited, findings: [finding] } });
  };
  const driver = passWith(drive().approved().attempt("a"), first);
  driver.person({ type: "accept", commit: "c-a", by: "lead" }).deliver();
  rebase(driver, resolution && { paths: ["a.js"], report: "CONFLICT" });
  expect(driver.task.findings).toEqual([]);
  const { task } = passWith(resolution ? driver.attempt(resolution) : driver, second);
  expect(task.state).toBe(holds ? "verifying" : "needs_human");
  expect(task.findings.map(({ accepted }) => accepted?.by)).toEqual([holds ? "lead" : undefined]);
});

test("a refused merge's message goes to the next try, unless the hook refused it", () => {
  const kept = (message) => messageToKeep({ merge: { status: "refused", message, commitMessage: "Mine" } });
  expect([kept("The checkout is dirty."), kept(`${refusedByHook} Too short.`)]).toEqual(["Mine", undefined]);
});
