import { expect, test } from "vitest";
import { defaultSettings } from "../project/settings.ts";
import { drive } from "../task/testing/driver.ts";
import { makeReceipt } from "./receipt.ts";
import { receiptMarkdown } from "./receipt-markdown.ts";
import { code, codeBlock, prose } from "./receipt-text.ts";

const commit = "c".repeat(40);
const run = {
  commit,
  command: "make",
  outcome: "passed",
  exitCode: 0,
  containment: "watchdog",
  isIsolated: true,
  durationMs: 5,
  counts: null,
  failedTests: [],
};
const taskWith = (verification) => ({
  id: "t",
  prompt: "Read /home/me/work/a.js from https://me:secret@example.com/r.git",
  verification,
  base: { ref: "main", commit },
  commit,
  plan: null,
  settings: { ...defaultSettings, test: "make" },
  baseline: { status: "passing", run, report: "output" },
  testRuns: [run],
  auditRuns: [],
  findings: [],
  summary: null,
  conflicts: [],
  checks: [],
  mutation: null,
  review: null,
  agent: { name: "claude", version: "1", login: "me@example.com", billing: "api" },
  attempts: 1,
  costUsd: 1,
  createdBy: "admin",
});

test.each([{ kind: "self" }, { kind: "unknown" }])("%j is never worded as a pass", (verification) => {
  const receipt = makeReceipt(taskWith(verification), "api");
  expect(JSON.stringify(receipt) + receiptMarkdown(receipt)).not.toMatch(/pass|✓|exit/i);
});

test("local paths, credentials and the login are left out", () => {
  const receipt = makeReceipt(
    taskWith({ kind: "server", command: "`x` $&", exitCode: 0, commit }),
    "api",
    [],
    ["/home/me"],
  );
  expect(receipt.prompt).toBe("Read …/a.js from https://(hidden)@example.com/r.git");
  expect(JSON.stringify(receipt)).not.toContain("me@example.com");
  expect(receiptMarkdown(receipt)).toContain("Verified by the server: `` `x` $& `` passed");
});

test("written replies, take-overs and rebases are listed, without the replies' words", () => {
  const history = [
    ...drive().events,
    { type: "replied", text: null, by: "lead", at: "1" },
    { type: "replied", text: "Use the staging login.", by: "lead", at: "2" },
    { type: "taken_over", by: "lead", at: "3" },
    { type: "rebased", base: { ref: "main", commit }, conflicts: { paths: ["a.js"], report: "" }, at: "4" },
  ];
  const receipt = makeReceipt(taskWith({ kind: "self" }), "api", history);
  expect(receipt.interventions.map(({ at }) => at)).toEqual(["2", "3", "4"]);
  expect(JSON.stringify(receipt)).not.toContain("staging");
  expect(receiptMarkdown(receipt)).toMatch(/more instructions at 2.*took over.*conflicts in `a.js`/s);
});

test("outside text cannot become markup", () => {
  expect(prose("ask @you,\n# fix #1 <b> www.example.com (as_is).")).toBe(
    "ask `@you`, `#` fix `#1` `<b>` `www.example.com` (as_is).",
  );
  expect(code("a`\n## b\x1b")).toBe("`` a`\\n## b\\x1b ``");
  expect(codeBlock("```\n## Verified", "text")).toBe("````text\n```\n## Verified\n````");
});

test("a self-checked receipt lists its pictures, and a finding that nobody accepted", () => {
  const place = { path: "/", viewport: "390x844" };
  const finding = { kind: "overflow", message: "The table is too wide." };
  const preview = {
    commit,
    problem: null,
    baseProblem: "The preview ended.\nTOKEN=printed",
    shots: [{ ...place, before: null, after: "a1", difference: null, changedPixels: null }],
    findings: [{ ...finding, ...place, element: "table" }],
  };
  const findings = [{ ...finding, tests: [], hunks: [], accepted: null }];
  const receipt = makeReceipt({ ...taskWith({ kind: "self" }), state: "done", preview, findings }, "api");
  expect(receipt.preview).toEqual({ ...preview, baseProblem: "The preview ended." });
  const markdown = receiptMarkdown(receipt);
  expect(markdown).toContain("- `/` at `390x844`: 1 finding, not compared with the base (after `a1`)");
  expect(markdown).toContain("nobody was asked to accept it");
  expect(markdown).not.toMatch(/accepted|pass|✓/i);
});
