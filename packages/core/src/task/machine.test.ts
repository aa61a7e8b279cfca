import { describe, expect, test } from "vitest";
import { implementPrompt, planPrompt } from "../agent/prompts.ts";
import { Refusal } from "./commands.ts";
import { describeCost } from "./cost.ts";
import { briefing, drive, testReport } from "./testing/driver.ts";

const agent = { name: "claude", version: "1", login: null, billing: "api" };
const park = (reason) => ({ type: "park", reason, message: "Why." });

describe("the gate", () => {
  test("opens only for the current revision", () => {
    const driver = drive().plan("h1").person({ type: "revise", note: "Smaller" }).plan("h2");
    expect(() => driver.person({ type: "approve", planHash: "h1" })).toThrow(/revision 2/);
    expect(() => driver.person({ type: "reply", text: "go" })).toThrow(Refusal);
    expect(driver.wanted()).toEqual([]);
    expect(driver.person({ type: "approve", planHash: "h2" }).task.state).toBe("implementing");
    expect(() => driver.person({ type: "approve", planHash: "h2" })).toThrow(Refusal);
  });

  test("a reply before approval goes back to planning, with what was said", () => {
    const driver = drive().plan().person({ type: "revise", note: "Smaller" });
    expect(planPrompt(driver.task, briefing(driver.task))).toContain("Smaller");
    driver.claim().report(park("question")).person({ type: "reply", text: "UTC" });
    expect(driver.wanted()).toEqual(["plan"]);
    expect(planPrompt(driver.task, briefing(driver.task))).toContain("UTC");
    expect(planPrompt(driver.task, briefing(driver.task))).not.toContain("Smaller");
    expect(planPrompt(driver.task, { handover: { diff: null }, notes: driver.task.machine.notes })).toContain(
      "Smaller",
    );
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

  test("a set-up problem parks, unless a person's words are still waiting for the agent", () => {
    const driver = drive().approved().attempt("a");
    const cannotStart = () =>
      driver.claim().report({ ...testReport(driver.task, "x"), setupProblem: "Not found" }).task;
    expect(cannotStart().parked.reason).toBe("setup");
    driver.person({ type: "reply" }).person({ type: "say", text: "chmod +x it" });
    const again = cannotStart();
    expect(implementPrompt(again, briefing(again))).toContain("chmod +x it");
    expect(driver.task.state).toBe("implementing");
  });

  test("a timed-out run that exits 0 is no pass", () => {
    const driver = drive().approved().attempt("a").tests("x", { outcome: "timed_out", exitCode: 0 });
    expect(driver.task.state).toBe("implementing");
    expect(implementPrompt(driver.task, briefing(driver.task))).toContain("Failure x");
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
    expect(
      parked()
        .person({ type: "reply", settings: { test: "make" } })
        .wanted(),
    ).toEqual(["verify"]);
    expect(
      parked()
        .person({ type: "reply", settings: { test: false } })
        .wanted(),
    ).toEqual(["self_check"]);
  });
});

describe("jobs", () => {
  const done = () => drive().approved().attempt("a").tests(null).deliver();

  test("a lost step runs once more, says nothing meanwhile, and parks if it is lost again", () => {
    const driver = drive().claim().report({ type: "lose", isAgain: false });
    expect(() => driver.report({ type: "propose_plan", text: "Late", hash: "h" })).toThrow(Refusal);
    expect(driver.claim().report({ type: "release" }).wanted()).toEqual(["plan"]);
    expect(driver.claim().report({ type: "lose", isAgain: true }).task.parked.reason).toBe("interrupted");
  });

  test.each([
    ["baseline", () => drive({ baseline: true }), { baseline: { status: "unable" } }],
    ["prepare", () => drive({ setup: "npm ci" }).plan(), { state: "awaiting_approval" }],
    ["proof", done, { proof: { status: "unknown" } }],
    ["recheck", () => done().person({ type: "recheck" }), { recheck: { status: "unable" } }],
    ["merge", () => done().person({ type: "merge" }), { merge: { status: "refused" } }],
  ])("a %s that kills its worker twice is given up", (kind, start, outcome) => {
    const driver = start();
    const lose = (isAgain) => driver.send({ type: "lose", job: driver.job(kind), isAgain });
    expect(lose(false).wanted()).toContain(kind);
    expect(lose(true).wanted()).not.toContain(kind);
    expect(driver.task).toMatchObject(outcome);
  });

  test("a baseline for settings that have since changed counts for nothing", () => {
    const driver = drive({ baseline: true }).plan();
    const job = driver.job("baseline");
    driver.person({ type: "approve", planHash: "h1", settings: { test: "make" } });
    const changes = [{ type: "baseline_finished", baseline: { status: "passing", run: null, report: null } }];
    expect(() => driver.send({ type: "record", job, changes })).toThrow(Refusal);
    expect(driver.wanted()).toEqual(["baseline"]);
    expect(driver.record("baseline", ...changes).wanted()).toEqual(["implement"]);
  });

  test("a task says why the job that it needs has not started, until it has", () => {
    const driver = done().person({ type: "merge" });
    const delay = (kind) => driver.send({ type: "explain_delay", job: driver.job(kind), for: "worker" }).task;
    expect(delay("proof").waiting).toBeNull();
    expect(delay("merge").waiting).toEqual({ for: "worker", until: null });
    expect(driver.send({ type: "claim", job: driver.job("merge"), worker: "w2" }).task.waiting).toBeNull();
  });

  test("a rate limit frees the worker, spends no attempt, and a person can end the wait", () => {
    const until = "2026-01-02T00:00:00.000Z";
    const driver = drive().approved().claim().report({ type: "wait_for_rate_limit", until });
    expect(driver.task).toMatchObject({
      state: "implementing",
      attempts: 0,
      waiting: { for: "rate_limit", until },
    });
    expect(driver.job("implement").notBefore).toBe(until);
    expect(driver.person({ type: "reply" }).job("implement").notBefore).toBeNull();
  });
});

test("a question takes no blank reply, and no answer that was written for another", () => {
  const ask = (driver, message) => driver.claim().report({ type: "park", reason: "question", message });
  const driver = ask(drive().approved(), "Keep the table?");
  const parkId = driver.task.parked.id;
  expect(() => driver.person({ type: "reply" })).toThrow(/blank/);
  ask(driver.person({ type: "reply", text: "Yes", parkId }), "Drop the database?");
  expect(() => driver.person({ type: "reply", text: "Yes", parkId })).toThrow(/parked again/);
});

test("an outage is waited out for half an hour, then parks, and a reply starts the count again", () => {
  const driver = drive().approved();
  const fail = () =>
    driver.claim().report({ type: "report_outage", at: "2030-01-01T00:00:00Z", message: "503" }).task;
  const waits = Array.from({ length: 5 }, () => fail().waiting.until.slice(14, 19));
  expect(waits).toEqual(["00:30", "01:30", "04:00", "08:00", "16:00"]);
  expect(fail().parked).toMatchObject({
    reason: "agent_error",
    message: expect.stringMatching(/6 tries.*503/s),
  });
  driver.person({ type: "reply" });
  expect(fail().waiting.for).toBe("outage");
  expect(driver.person({ type: "reply" }).task).toMatchObject({ state: "implementing", waiting: null });
});

test("outages between which the agent works are not in a row", () => {
  const driver = drive().approved();
  const outage = { type: "report_outage", at: "2030-01-01T00:00:00Z", message: "429" };
  for (let count = 0; count < 5; count++) driver.claim().report(outage);
  const waits = [true, false].map(
    (hadWorked) => driver.claim().report({ ...outage, hadWorked }).task.waiting,
  );
  expect(waits.map(({ until }) => until.slice(14, 19))).toEqual(["00:30", "01:30"]);
});
