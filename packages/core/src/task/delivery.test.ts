import { expect, test } from "vitest";
import { listInterventions } from "../verification/interventions.ts";
import { areAllKnown } from "../verification/known-failures.ts";
import { drive, testReport } from "./testing/driver.ts";

const delivered = () => drive().approved().attempt("a").tests(null).deliver();

test("merging a task whose further work was cancelled goes back to the verified commit", () => {
  const driver = delivered();
  const { verification, audit } = driver.task;
  driver
    .person({ type: "reply", text: "More", settings: { test: "other" } })
    .attempt("b")
    .tests("x");
  driver.person({ type: "cancel" }).person({ type: "merge" });
  expect(driver.task).toMatchObject({
    state: "done",
    commit: "c-a",
    verification,
    audit,
    settings: { test: "npm test" },
    merge: { status: "pending" },
  });
});

test("files that have since failed cannot be gone back to", () => {
  const driver = delivered()
    .person({ type: "reply", text: "More" })
    .claim()
    .report({ type: "record_snapshot", commit: "reworded", tree: "a", isEmpty: false, message: "Other" })
    .report({ type: "finish_attempt" })
    .tests("x")
    .person({ type: "cancel" });
  expect(() => driver.person({ type: "merge" })).toThrow("its state is cancelled");
});

test("a merge waits for a recheck, and a recheck cannot start behind a merge", () => {
  expect(delivered().person({ type: "recheck" }).person({ type: "merge" }).wanted()).toEqual([
    "proof",
    "recheck",
  ]);
  expect(() => delivered().person({ type: "merge" }).person({ type: "recheck" })).toThrow("being merged");
});

test("work that the commit lacks is a finding, and the receipt names who refused it", () => {
  const driver = drive().approved().claim();
  driver.report({
    type: "record_left_out",
    leftOut: [{ path: "lib", reason: "it is a git repository of its own" }],
  });
  driver
    .report({ type: "record_snapshot", commit: "c", tree: "t", isEmpty: false, message: "m" })
    .report({ type: "finish_attempt" });
  expect(driver.tests(null).task.findings).toMatchObject([
    { kind: "files_left_out", message: expect.stringContaining("lib was left out") },
  ]);
  driver.person({ type: "reply", by: "reviewer", settings: { env: { KEY: "secret" } } });
  expect(listInterventions(driver.events)).toMatchObject([
    { type: "settings_changed", changes: [{ key: "env", from: null, to: null }] },
    { type: "findings_refused", by: "reviewer", commit: "c", kinds: ["files_left_out"] },
  ]);
});

test("a worker cannot excuse a failure that the settings do not list", () => {
  const driver = drive({ knownFailures: ["old"] })
    .approved()
    .attempt("a")
    .claim();
  const claims = (knownFailures) => ({
    ...testReport(driver.task, "x", { knownFailures }),
    type: "report_pass",
  });
  expect(() => driver.report(claims(["old", "new"]))).toThrow("did not pass");
  expect(driver.report(claims(["old"])).deliver().task.verification.kind).toBe("no_new_failures");
});

test("taking known failures skips the agent only if it has heard every reply", () => {
  const stalled = () =>
    drive({ maxAttempts: 1 })
      .approved()
      .attempt("a")
      .tests("x", { failedTests: ["old"] });
  const settings = { knownFailures: ["old"] };
  expect(stalled().person({ type: "reply", settings }).task.machine.step).toBe("verify");
  const driver = stalled().person({ type: "reply", text: "Do more", settings });
  driver.claim().report({ type: "park", reason: "budget", message: "Spent." }).person({ type: "reply" });
  expect(driver.task.machine.step).toBe("implement");
});

test("a baseline that named no failure excuses none", () => {
  const task = { settings: { knownFailures: ["old"] } };
  const baselines = [
    null,
    { status: "failing", failures: ["old"] },
    { status: "failing" },
    { status: "unable" },
  ];
  expect(baselines.map((baseline) => areAllKnown(["old"], { ...task, baseline }))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});
