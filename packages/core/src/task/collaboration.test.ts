import { describe, expect, test } from "vitest";
import { implementPrompt } from "../agent/prompts.ts";
import { flaky } from "../verification/findings.ts";
import { makeReceipt } from "../verification/receipt.ts";
import { receiptMarkdown } from "../verification/receipt-markdown.ts";
import { describeVerdict } from "../verification/verdict.ts";
import { gistOfPark } from "./advice.ts";
import { listAttempts } from "./attempts.ts";
import { evolve } from "./evolve.ts";
import { describeMessage } from "./steering.ts";
import { summaryIn } from "./summary.ts";
import { briefing, drive, testReport } from "./testing/driver.ts";

const say = { type: "say", text: "Keep the old name" };
const agent = { name: "claude", version: "1", login: null, billing: "api" };
const newNotes = ({ task }) => briefing(task).notes;
const promptOf = (driver) => implementPrompt(driver.task, briefing(driver.task));
const receiptOf = ({ task, events }, folders) => receiptMarkdown(makeReceipt(task, "api", events, folders));

describe("at the gate", () => {
  test("an edit is the next revision, and only its hash approves it", () => {
    const driver = drive().plan().person({ type: "edit_plan", planHash: "h1", text: "Use UTC", hash: "h2" });
    expect(driver.task).toMatchObject({ state: "awaiting_approval", plan: { revision: 2, by: "admin" } });
    expect(() => driver.person({ type: "approve", planHash: "h1" })).toThrow("not the current plan");
    expect(() => driver.person({ type: "revise", planHash: "h1", note: "No" })).toThrow(
      "not the current plan",
    );
    expect(() => driver.person({ type: "edit_plan", planHash: "h1", text: "x", hash: "h3" })).toThrow(
      "not the current",
    );
    driver.person({ type: "approve", planHash: "h2", note: "Mind leap years" });
    expect(promptOf(driver)).toMatch(/Use UTC.*A person edited.*Mind leap years/s);
    expect(receiptOf(driver)).toMatch(/wrote revision 2.*Use UTC.*Mind leap years/s);
  });
});

describe("a message", () => {
  const moments = {
    "the final answer": (driver) =>
      driver
        .claim()
        .person(say)
        .report({ type: "record_snapshot", commit: "c", tree: "t", isEmpty: false, message: "m" })
        .report({ type: "finish_attempt" }),
    "a question": (driver) =>
      driver.claim().person(say).report({ type: "park", reason: "question", message: "Which?" }),
    "passing tests": (driver) => driver.attempt("a").person(say).tests(null),
    "the delivery": (driver) => driver.attempt("a").tests(null).person(say).deliver(),
  };
  test.each(Object.keys(moments))("during %s gets a turn, and that is tested too", (moment) => {
    const driver = moments[moment](drive().approved());
    expect(driver.task).toMatchObject({ state: "implementing", verification: null });
    expect(promptOf(driver)).toContain(say.text);
    driver.claim().read().report({ type: "release" }).attempt("b").tests(null).deliver();
    expect(driver.task).toMatchObject({ verification: { commit: "c-b" }, messages: [{ status: "read" }] });
    expect(newNotes(driver)).toEqual([]);
  });

  test("during the plan's last words has the plan written again", () => {
    const driver = drive().claim().person(say).report({ type: "propose_plan", text: "Old", hash: "h" });
    expect(driver.task).toMatchObject({ state: "planning", plan: null });
  });

  test("says that it must wait where the agent cannot be steered", () => {
    const { task } = drive({ agent: "codex" }).claim().person(say);
    expect(describeMessage(task.messages[0], task)).toBe(
      "queued for its next turn, since codex cannot be steered",
    );
  });

  test("is refused where nobody would read it, and needs a second person as a reply does", () => {
    expect(() => drive().plan().person(say)).toThrow("Approve its plan with a note");
    expect(drive().approved().person(say).task.isUnseconded).toBe(true);
  });
});

describe("a pause", () => {
  const pause = { type: "pause" };
  test("lets a running step store its cost first, and a reply runs that step again", () => {
    const driver = drive().approved().claim().person(pause);
    expect(driver.task).toMatchObject({ state: "implementing", isPausing: true });
    driver.report({ type: "report_cost", conversationCostUsd: 1 }).report({ type: "release" });
    expect(driver.task).toMatchObject({ parked: { reason: "paused" }, isPausing: false, costUsd: 1 });
    expect(driver.person({ type: "reply" }).wanted()).toEqual(["implement"]);
  });

  test("holds if the step ends by itself, dies, or has not started", () => {
    const ended = drive().approved().attempt("a").claim().person(pause);
    ended.report(testReport(ended.task, null));
    const died = drive().claim().person(pause).report({ type: "lose", isAgain: false });
    for (const { task } of [ended, died, drive().person(pause)]) expect(task.parked.reason).toBe("paused");
    expect(ended.person({ type: "reply" }).deliver().task.verification.kind).toBe("server");
  });
});

describe("a rewind", () => {
  const turn = (driver, name, cost) =>
    driver
      .claim()
      .report({ type: "start_agent", agent, conversation: "one" })
      .report({ type: "report_cost", conversationCostUsd: cost })
      .report({ type: "mark_conversation", point: `after ${name}` })
      .report({ type: "record_summary", text: `Did ${name}` })
      .report({ type: "record_snapshot", commit: `c-${name}`, tree: name, isEmpty: false, message: name })
      .report({ type: "finish_attempt" });
  const twoAttempts = () => {
    const driver = turn(drive().approved(), "a", 1)
      .tests(null)
      .deliver()
      .person({ type: "reply", text: "More" });
    return turn(driver, "b", 3).tests(null).deliver();
  };

  test("takes back files, conversation and notes, keeps later attempts, and counts no cost twice", () => {
    const driver = twoAttempts().person({ type: "rewind", commit: "c-a", text: "Otherwise" });
    expect(driver.task).toMatchObject({ commit: "c-a", summary: "Did a", verification: null });
    expect(driver.task.machine.conversation).toMatchObject({ point: "after a", mustFork: true });
    expect(driver.task.machine.notes.map(({ text }) => text)).toEqual(["Otherwise"]);
    expect(listAttempts(driver.task).map(({ title, isCurrent }) => [title, isCurrent])).toEqual([
      ["Attempt 1", true],
      ["Attempt 2", false],
    ]);
    driver.claim().report({ type: "start_agent", agent, conversation: "two", forkOf: "one" });
    expect(driver.report({ type: "report_cost", conversationCostUsd: 3.5 }).task.costUsd).toBe(3.5);
  });

  test("with no words has that snapshot tested again, and can be undone", () => {
    const driver = twoAttempts().person({ type: "rewind", commit: "c-a" });
    expect(driver.wanted()).toEqual(["verify"]);
    driver.tests(null).deliver().person({ type: "rewind", commit: "c-b" });
    expect(driver.task.machine.notes).toMatchObject([{ text: "More", isNew: false }]);
    expect(() => driver.person({ type: "rewind", commit: "c-a" })).toThrow("Pause it first");
  });
});

describe("the summary", () => {
  const summarised = (driver, text) =>
    driver.claim().report({ type: "record_summary", text }).report({ type: "release" });

  test("leaves out the commit message", () => {
    expect(summaryIn("Fixed.\n\n<commit_message>\nFix\n</commit_message>\nNot tested.")).toBe(
      "Fixed.\n\nNot tested.",
    );
  });

  test("goes once the tests are turned off", () => {
    const driver = summarised(drive().approved(), "All tests pass").attempt("a").tests(null).deliver();
    expect(receiptOf(driver)).toMatch(/In the agent's words.*All tests pass/s);
    driver.person({ type: "reply", settings: { test: false } });
    expect(driver.task.summary).toBeNull();
  });

  test("of a resolved conflict outlives later turns, and an accepted finding outlives the resolution", () => {
    const doubted = (driver) => {
      const report = testReport(driver.task, null);
      return driver.claim().report({ ...report, audited: { ...report.audited, findings: [flaky(["x"])] } });
    };
    const driver = doubted(drive().approved().attempt("a"))
      .person({ type: "accept", commit: "c-a" })
      .deliver();
    const conflicts = { paths: ["a.js"], report: "" };
    driver.person({ type: "merge" }).record("merge", {
      type: "rebased",
      base: { ref: "main", commit: "b2" },
      commit: "c-r",
      tree: "r",
      conflicts,
    });
    doubted(summarised(driver, "This undoes the other task's rounding").attempt("b")).deliver();
    driver.record("merge", { type: "merge_finished", status: "refused", message: "No" });
    summarised(driver.person({ type: "reply", text: "A typo" }), "Mended a typo")
      .attempt("c")
      .tests(null)
      .deliver();
    expect(describeVerdict(driver.task).notes).toContainEqual({
      tone: "caution",
      text: "Conflicts with main were resolved in c-b: a.js.",
    });
    expect(receiptOf(driver)).toMatch(/Mended a typo.*undoes the other task's rounding/s);
  });
});

test("a question ends with its answer, and with no job, gate or verdict", () => {
  const driver = drive({ baseline: true, setup: "npm ci" }, { kind: "question" });
  expect(driver.claim().wanted()).toEqual(["answer"]);
  driver.report({ type: "answer", text: "In dates.js" });
  expect(driver.task).toMatchObject({
    state: "done",
    answer: "In dates.js",
    verification: null,
    branch: null,
  });
  expect(() => driver.person({ type: "merge", allowSelfChecked: true })).toThrow("is a question");
  expect(driver.person({ type: "reply", text: "Why?" }).wanted()).toEqual(["answer"]);
});

test("a budget that would only park the task again is refused", () => {
  const driver = drive({ budgetUsd: 2 })
    .approved()
    .claim()
    .report({ type: "report_cost", conversationCostUsd: 2.5 });
  driver.report({ type: "park", reason: "budget", message: "Spent" });
  for (const settings of [undefined, { budgetUsd: 1 }])
    expect(() => driver.person({ type: "reply", settings })).toThrow("has used $2.50");
  expect(driver.person({ type: "reply", settings: { budgetUsd: 3 } }).task.state).toBe("implementing");
});

test("the gist of a park is what a person must answer", () => {
  const parked = (reason, message) => drive().claim().report({ type: "park", reason, message }).task;
  expect(gistOfPark(parked("question", "I looked.\n\nUTC or local?\n- UTC\n- local"))).toBe("UTC or local?");
  expect(gistOfPark(parked("blocked", "I looked.\n\nNo database"))).toBe("No database");
  const { task } = drive({ maxAttempts: 1 })
    .approved()
    .attempt("a")
    .tests("s", { failedTests: ["adds"] });
  expect([gistOfPark(task), task.failureReport]).toEqual(["Still failing: adds", "Failure s"]);
});

test("a receipt hides this machine's paths, and no route", () => {
  const prompt = "GET /home/feed fails in /home/ann/api/feed.js and /srv/tasks/abc/agent/x.js";
  expect(receiptOf(drive({}, { prompt }), ["/home/ann"])).toContain(
    "GET /home/feed fails in …/feed.js and …/x.js",
  );
});

describe("what the agent is told after a park", () => {
  const park = (driver, reason, message = "Stopped") => driver.report({ type: "park", reason, message });
  const startTurn = (driver) => driver.claim().report({ type: "start_agent", agent, conversation: "c1" });

  test.each([
    ["setup", "verify", () => drive().approved().attempt("a")],
    ["interrupted", "verify", () => drive().approved().attempt("a")],
    ["delivery", "deliver", () => drive().approved().attempt("a").tests(null)],
  ])("at %s, words go to the agent, and a reply with none runs %s again", (reason, step, before) => {
    const reply = (text) => park(before().claim(), reason).person({ type: "reply", text });
    expect(reply(undefined).step().kind).toBe(step);
    const driver = reply("Also rename it");
    expect(driver.step().kind).toBe("implement");
    expect(promptOf(driver)).toContain("Also rename it");
  });

  test("nothing, where a stored reply with words had only the push run again", () => {
    const { task } = park(drive().approved().attempt("a").tests(null).claim(), "delivery");
    const stored = { type: "replied", text: "Fixed", by: "admin", taskId: "t1", at: task.updatedAt };
    expect(evolve(task, { ...stored, seq: task.seq + 1 })).toMatchObject({
      audit: { commit: "c-a" },
      machine: { step: "deliver" },
    });
  });

  test("the person's edit of the plan, if the first turn could not log in", () => {
    const driver = drive().plan().person({ type: "edit_plan", planHash: "h1", text: "Use UTC", hash: "h2" });
    driver.person({ type: "approve", planHash: "h2" }).claim();
    driver.report({ type: "record_snapshot", commit: "c", tree: "t", isEmpty: true, message: "m" });
    expect(promptOf(park(driver, "setup").person({ type: "reply" }))).toContain("Use UTC");
  });

  test("not to act twice on a reply whose turn was cut short", () => {
    const driver = drive().approved().attempt("a").tests(null).deliver();
    driver.person({ type: "reply", text: "Revert that" });
    expect(promptOf(driver)).not.toContain("twice");
    park(startTurn(driver), "budget").person({ type: "reply", text: "Then stop" });
    expect(promptOf(driver)).toMatch(/Revert that.*Do nothing twice.*Then stop/s);
    expect(promptOf(driver)).not.toMatch(/Then stop.*twice/s);
  });

  test("why its turn was stopped", () => {
    const driver = park(drive().approved().claim(), "agent_error", "Over 500 MB").person({ type: "reply" });
    expect(promptOf(driver)).toContain("<why_your_turn_was_stopped>\nOver 500 MB");
  });

  test("its own question, only in a conversation that lacks it", () => {
    const driver = park(drive().approved().claim(), "question", "Drop it (A) or keep it (B)?");
    const { task } = driver.person({ type: "reply", text: "B" });
    expect(promptOf(driver)).not.toContain("Drop it");
    const fresh = { ...briefing(task), handover: { diff: null }, notes: task.machine.notes };
    expect(implementPrompt(task, fresh)).toMatch(/Drop it.*reply_from_person>\nB/s);
  });
});
