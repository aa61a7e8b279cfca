import fc from "fast-check";
import { expect, test } from "vitest";
import { describeRun } from "../verification/excerpt.ts";
import { firstLine, inert, wellFormed } from "./clean.ts";
import { byteLength, cutMiddle } from "./cut.ts";
import { createRedactor } from "./redact.ts";

test("a cut fits, never splits a character, and shows", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom("a", "é", "承", "😀"), size: "large" }),
      fc.integer({ min: 40, max: 200 }),
      (text, limit) => {
        const cut = cutMiddle(text, limit);
        expect(byteLength(cut)).toBeLessThanOrEqual(limit);
        expect(cut).not.toContain("\ufffd");
        expect(cut.includes("bytes cut")).toBe(byteLength(text) > limit);
      },
    ),
    { seed: 1 },
  );
});

test("NUL and lone surrogates become text", () => {
  expect(wellFormed({ "k\0": ["a\ud800", 1, null] })).toEqual({ "k\ufffd": ["a\ufffd", 1, null] });
});

test("nothing can hide or reorder a line", () => {
  expect(inert("rm -rf\r\x1b[2Kfine\u202e\r\n\tok")).toBe("rm -rf\\x0d\\x1b[2Kfine\\u{202e}\n\tok");
});

test("a title is the first line with words", () => {
  expect(firstLine("\n  Fix 😀😀😀😀\nmore", 6)).toBe("Fix 😀…");
});

test("a long test run shows its failures first, then its end", () => {
  const passes = Array.from({ length: 5000 }, (_, index) => `ok ${index} - a passing test`).join("\n");
  const output = `${passes}\nnot ok 1 - leap years\n  expected: 29\n${passes}\n# fail 1`;
  const text = describeRun({ summary: "The tests failed.", command: "npm test", output }, 16_384);
  expect(byteLength(text)).toBeLessThanOrEqual(16_384);
  expect(text.slice(0, 200)).toContain("not ok 1 - leap years\n  expected: 29");
  expect(text).toMatch(/was cut[\s\S]*# fail 1$/);
});

test("a secret is masked wherever the pieces are split", () => {
  const text = 'url=p%40ss%22word p@ss"word {"key":"p@ss\\"word"} 1 p@ss';
  for (let split = 0; split <= text.length; split++) {
    const stream = createRedactor(['p@ss"word', "1"]).stream();
    const shown = stream.write(text.slice(0, split)) + stream.write(text.slice(split)) + stream.end();
    expect(shown).toBe('url=[redacted] [redacted] {"key":"[redacted]"} 1 p@ss');
  }
});
