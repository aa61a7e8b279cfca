import { expect, test } from "vitest";
import { messageFromRequest, parseCommitMessage, withTrailers } from "./commit-message.ts";

const task = { id: "t1", settings: { agent: "claude" } };
const ours = "Co-authored-by: Claude <noreply@anthropic.com>\nShonin-Task: t1";

test.each([
  ["Done.\n<commit_message>\nfix: a\n\nWhy.\n</commit_message>", "fix: a\n\nWhy."],
  ["I use <commit_message> tags.\n<commit_message>fix: b</commit_message>", "fix: b"],
  ["<commit_message> </commit_message>", null],
  ["<commit_message>never closed", null],
])("reads the message in %j", (answer, message) => {
  expect(parseCommitMessage(answer)).toBe(message);
});

test("a long request gives a subject of whole words, and is kept whole beneath it", () => {
  const request = "Make the date parser accept every leap day, including those of centuries divisible by 400";
  expect(messageFromRequest(`\n${request}\nMore`)).toBe(
    `Make the date parser accept every leap day, including those of centuries\n\n${request}`,
  );
});

test.each([
  ["fix: a", `fix: a\n\n${ours}`],
  ["fix: a\r\n\r\nRefs: 12", `fix: a\n\nRefs: 12\n${ours}`],
  [`fix: a\n\n${ours}`, `fix: a\n\n${ours}`],
  [
    "a\n\nCo-Authored-By: Claude Opus <noreply@anthropic.com>",
    "a\n\nCo-Authored-By: Claude Opus <noreply@anthropic.com>\nShonin-Task: t1",
  ],
])("adds only the trailers that %j lacks", (text, message) => {
  expect(withTrailers(text, task)).toBe(message);
});
