import { describe, expect, test } from "vitest";
import { implementPrompt, planPrompt } from "../agent/prompts.ts";
import { Refusal } from "./commands.ts";
import { describeCost } from "./cost.ts";
import { nextStep } from "./next-step.ts";
import { drive, testReport } from "./testing/driver.ts";

const agent = { name: "claude", version: "1", login: null, billing: "api" };
const park = (reason) => ({ type: "park", reason, message: "Why." });

describe("the gate", () => {
  test("opens only for the current revision", () => {
    const driver = drive().plan("h1").person({ type: "revise", note: "Smaller" }).plan("h2");
    expect(() => driver.person({ type: "approve", planHash: "h1" })).toThrow(/revision 2/);
    expect(() => driver.person({ type: "reply", text: "go" })).toThrow(Refusal);
    expect(nextStep(driver.task)).toBeNull();
    expect(driver.person({ type: "approve", planHash: "h2" }).task.state).toBe("implementing");
    expect(() => driver.person({ type: "approve", planHash: "h2" })).toThrow(Refusal);
  });

  test("a reply before approval goes back to planning, with what was said", () => {
    const driver = drive().plan().person({ type: "revise", note: "Smaller" });
    expect(planPrompt(driver.task, null)).toContain("Smaller");
    driver.claim().report(park("question")).person({ type: "reply", text: "UTC" });
    expect(nextStep(driver.task).step).toBe("plan");
    expect(planPrompt(driver.task, null)).toContain("UTC");
    expect(planPrompt(driver.task, null)).not.toContain("Smaller");
    expect(planPrompt(driver.task, { diff: null })).toContain("Smaller");
  });
});

describe("the loop", () => {
  test("three identical failures raise the effort once, and a fourth parks", () => {
    const driver = drive().approved().attempt("a").tests("x").attempt("b").tests("x");
    expect(driver.task.machine.spent.raisedEffort).toBeNull();
    driver.attempt("c").tests("x");
    expect(driver.task).toMatchObject({
      state: "implementing",
      machine: { spent: { raisedEffort: "high" } },
    });
    expect(driver.attempt("d").tests("x").task.parked.reason).toBe("stalled");
    driver.person({ type: "reply" }).attempt("e").tests("x");
    expect(driver.task).toMatchObject({ state: "implementing", attempts: 5 });
  });

  test("failures that differ go on until maxAttempts", () => {
    const driver = drive({ maxAttempts: 5 }).approved();
    for (const name of "abcd") driver.attempt(name).tests(name);
    expect(driver.task.state).toBe("implementing");
    expect(driver.attempt("e").tests("e").task.parked.reason).toBe("stalled");
  });

  test("an unchanged failing tree is tested once more", () => {
    const failedOnce = () => drive().approved().attempt("a").tests("x").attempt("a");
    expect(failedOnce().tests("x").task.parked.reason).toBe("no_change");
    expect(failedOnce().tests(null).task.findings).toMatchObject([{ kind: "flaky" }]);
  });

  test("an empty diff parks, whether tests pass or the agent checks itself", () => {
    expect(drive().approved().attempt("a", true).tests(null).task.parked.reason).toBe("no_change");
    const driver = drive({ test: false })
      .approved()
      .attempt("a", true)
      .claim()
      .report({ type: "finish_self_check" });
    expect(driver.task.parked.reason).toBe("no_change");
  });

  test("a set-up problem parks, unless a reply's words are still waiting for the agent", () => {
    const driver = drive().approved().attempt("a");
    const cannotStart = () =>
      driver.claim().report({ ...testReport(driver.task, "x"), setupProblem: "Not found" }).task;
    expect(cannotStart().parked.reason).toBe("setup");
    driver.person({ type: "reply", text: "chmod +x it" });
    expect(implementPrompt(cannotStart(), null)).toContain("chmod +x it");
    expect(driver.task.state).toBe("implementing");
  });

  test("a timed-out run that exits 0 is no pass", () => {
    const driver = drive().approved().attempt("a").tests("x", { outcome: "timed_out", exitCode: 0 });
    expect(driver.task.state).toBe("implementing");
    expect(implementPrompt(driver.task, null)).toContain("Failure x");
  });

  test("cost adds up over conversations, never falls, and parks at the budget", () => {
    const driver = drive({ budgetUsd: 4 }).approved().claim();
    const cost = (conversation, conversationCostUsd) =>
      driver
        .report({ type: "start_agent", agent, conversation })
        .report({ type: "report_cost", conversationCostUsd }).task.costUsd;
    expect([cost("a", 2), cost("a", 3), cost("a", 1), cost("b", 1)]).toEqual([2, 3, 3, 4]);
    expect(driver.report({ type: "release" }).claim().task.parked.reason).toBe("budget");
    expect(driver.person({ type: "reply", settings: { budgetUsd: 5 } }).claim().task.state).toBe(
      "implementing",
    );
  });

  test("dollars that were billed stay billed when the task moves to a subscription", () => {
    const driver = drive().approved().claim();
    const spend = (billing, conversationCostUsd) =>
      driver
        .report({ type: "start_agent", agent: { ...agent, billing }, conversation: billing })
        .report({ type: "report_cost", conversationCostUsd }).task;
    expect(describeCost(spend("api", 0.5))).toBe("$0.50");
    const moved = spend("subscription", 1.25);
    expect(describeCost(moved)).toBe("$0.50 plus $1.25 API equivalent, not billed");
    expect(describeCost({ ...moved, equivalentUsd: undefined })).toBe("$1.75 API equivalent, not billed");
  });
});

describe("after the verdict", () => {
  const checked = () => drive().approved().attempt("a").tests(null);

  test("asking for more clears it, and keeps the approval", () => {
    const driver = checked().deliver();
    expect(driver.task.verification).toEqual({
      kind: "server",
      command: "npm test",
      exitCode: 0,
      commit: "c-a",
    });
    expect(() => driver.person({ type: "cancel" })).toThrow(Refusal);
    driver.person({ type: "reply", text: "And times" });
    expect(driver.task).toMatchObject({
      state: "implementing",
      verification: null,
      branch: null,
      approval: { hash: "h1" },
    });
  });

  test("a refused push is tried again, unless the settings changed", () => {
    const parked = () => checked().claim().report(park("delivery"));
    expect(parked().person({ type: "reply" }).deliver().task.state).toBe("done");
    expect(nextStep(parked().person({ type: "reply", settings: { test: "make" } }).task).step).toBe("verify");
    expect(nextStep(parked().person({ type: "reply", settings: { test: false } }).task).step).toBe(
      "self_check",
    );
  });
});

describe("leases", () => {
  test("a lost step runs once more, and its old token is worthless", () => {
    const driver = drive().claim();
    const { token } = driver.task.machine.lease;
    driver.report({ type: "lose" }).claim();
    expect(() => driver.send({ type: "propose_plan", text: "Late", hash: "h", token })).toThrow(Refusal);
    driver.report({ type: "release" }).claim();
    expect(driver.report({ type: "lose" }).task.parked.reason).toBe("interrupted");
  });

  test("orderly stops cost nothing", () => {
    const driver = drive();
    for (let stop = 0; stop < 5; stop++) driver.claim().report({ type: "release" });
    expect(driver.claim().report({ type: "lose" }).task.state).toBe("planning");
  });

  test("a rate limit frees the worker, spends no attempt, and a person can end the wait", () => {
    const until = "2026-01-02T00:00:00.000Z";
    const driver = drive().approved().claim().report({ type: "wait_for_rate_limit", until });
    expect(driver.task).toMatchObject({
      state: "implementing",
      attempts: 0,
      waiting: { for: "rate_limit", until },
    });
    expect(nextStep(driver.task)).toMatchObject({ step: "implement", notBefore: until });
    expect(nextStep(driver.person({ type: "reply" }).task)).toMatchObject({
      step: "implement",
      notBefore: null,
    });
  });
});
