import { expect, test } from "vitest";
import { createFold } from "./fold.ts";

const call = (id) => ({ type: "tool_call", id, tool: "Bash", summary: id, input: "{}" });
const result = (id, text) => ({ type: "tool_result", id, text, isError: false });
const started = (folder) => ({ type: "command_started", phase: "test", command: "t", folder });
const printed = (text) => ({ type: "command_output", phase: "test", text });
const finished = { type: "tests_finished", run: { summary: "Ended.", counts: null }, failure: null };

function foldOf(...events) {
  const fold = createFold();
  for (const [index, event] of events.entries()) fold.add({ seq: index + 1, ...event });
  return fold;
}

test("gives each call its own result, whatever the order, and though an id comes again", () => {
  const { rows } = foldOf(call("a"), call("b"), result("b", "B"), result("a", "A"), call("a")).read();
  expect(rows).toMatchObject([{ output: "A" }, { output: "B" }, { output: null }]);
});

test("keeps a side job's output out of the transcript and the task's own run", () => {
  const ofProof = (event) => ({ ...event, job: "proof" });
  const { rows, jobs, testOutputs } = foldOf(
    started("check"),
    ofProof(started("check")),
    printed("own"),
    ofProof(printed("other")),
    ofProof({ type: "notice", text: "Slow." }),
    finished,
    { type: "proof_finished", state: "done", run: null },
    ofProof(printed("again")),
  ).read();
  expect(testOutputs).toEqual(["$ t\nown"]);
  expect(rows).toMatchObject([{ output: "own" }, { kind: "note" }]);
  expect(jobs).toMatchObject([
    { job: "proof", text: "$ t\nother\n! Slow.\n", hasEnded: true },
    { job: "proof", text: "again", hasEnded: false },
  ]);
});

test("keeps apart the output of the tests, of a check and of each of the audit's runs", () => {
  const check = { name: "lint", commit: "c", command: "t", status: "failed" };
  const runs = [{ purpose: "base_tests" }, { purpose: "without_suspects" }];
  const log = foldOf(
    ...[started("check"), printed("own"), { ...started("check"), phase: "check" }, printed("lint")],
    ...[started("scratch"), printed("base's"), started("scratch"), printed("without")],
    { ...finished, checks: [check] },
    { type: "audited", runs, findings: [] },
  ).read();
  expect(log).toMatchObject({
    testOutputs: ["$ t\nown"],
    checkOutputs: { "c lint": "$ t\nlint" },
    auditOutputs: ["$ t\nbase's", "$ t\nwithout"],
  });
  expect(log.rows.at(-2).text).toBe("The tests found no failure, but the lint check failed.");
});

test("replaces only the row that changed", () => {
  const fold = foldOf(call("a"), call("b"));
  const before = fold.read().rows;
  fold.add({ ...result("b", "B"), seq: 3 } as never);
  expect(fold.read().rows[0]).toBe(before[0]);
  expect(before[1]).toMatchObject({ output: null });
});

test("skips a repeat and an unknown event, and resumes after them", () => {
  const log = foldOf(call("a"), { ...call("a"), seq: 1 }, { type: "from_the_future" }).read();
  expect(log).toMatchObject({ rows: [{ summary: "a" }], lastSeq: 3 });
});

test("marks pruned events, and keeps what lost its start to them", () => {
  const pruned = { type: "pruned", from: 1, to: 9 };
  const { rows } = foldOf(pruned, { ...result("a", "A"), seq: 10 }, { ...printed("x"), seq: 11 }).read();
  expect(rows).toMatchObject([{ text: "Events 1 to 9 were pruned." }, { output: "A" }, { output: "x" }]);
});

test("keeps a run's output apart from the audit's, and marks both as test runs", () => {
  const audited = { type: "audited", runs: [{ purpose: "base_tests" }], findings: [] };
  const log = foldOf(
    started("check"),
    printed("own"),
    started("scratch"),
    printed("base"),
    finished,
    audited,
  ).read();
  expect(log).toMatchObject({ testOutputs: ["$ t\nown"], auditOutputs: ["$ t\nbase"] });
  expect(log.rows.map((row) => row.isTestRun)).toEqual([true, true, true, true]);
});

test("keeps the end of a flood, and says that it cut", () => {
  const flood = Array(200).fill(printed("x".repeat(8000)));
  const [output = ""] = foldOf(started("check"), ...flood, printed("last"), finished).read().testOutputs;
  expect(output).toMatch(/^\[The start is cut.*last$/s);
  expect(output.length).toBeLessThan(500_000);
});

test("says that the agent is thinking, until the thoughts take that row's place", () => {
  const thinking = { type: "agent_activity", activity: "thinking" };
  const { rows } = foldOf(thinking, call("a"), thinking, { type: "agent_thinking", text: "Hmm." }).read();
  expect(rows).toMatchObject([
    { text: "Thinking" },
    { label: "Bash" },
    { label: "Thinking", output: "Hmm." },
  ]);
});
