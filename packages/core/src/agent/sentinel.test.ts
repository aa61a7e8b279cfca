import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseSentinel } from "./sentinel.ts";

const cases = readFileSync(new URL("testing/sentinel.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("$expect: $why", ({ message, expect: kind }) => {
  expect(parseSentinel(message).kind).toBe(kind);
});

test.each([
  ["````md\n```\n````\nSHONIN: done", "done"],
  ["````md\n```\nSHONIN: done", "none"],
  ["~~~\n```\nSHONIN: done", "none"],
  ["```inline``` is no fence\nSHONIN: done", "done"],
  ["1. ```sh\n   make\n   ```\nSHONIN: done", "done"],
  ["```markdown\n# Use\n```sh\nmake\n```\n```\nSHONIN: done", "done"],
  ["```markdown\n```sh\nSHONIN: done", "none"],
])("a sentinel counts only outside a fence: %j", (message, kind) => {
  expect(parseSentinel(message).kind).toBe(kind);
});

test("gives the text above the sentinel, and the reason", () => {
  expect(parseSentinel("# Plan\r\n1. Fix\r\n\r\nSHONIN: done\r\n")).toEqual({
    kind: "done",
    text: "# Plan\n1. Fix",
  });
  expect(parseSentinel("No key.\nSHONIN: blocked need one")).toEqual({
    kind: "blocked",
    text: "No key.",
    reason: "need one",
  });
});
