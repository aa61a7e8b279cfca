import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cutMarker } from "../../text/cut.ts";
import { readJUnit, readTestOutput } from "./read.ts";

const fixture = (name) => readFileSync(new URL(`testing/fixtures/${name}.txt`, import.meta.url), "utf8");
const DIVIDES = "math > deep > divides";
const NAMES = ["math > adds", DIVIDES, "math > deep > slow #1", "top", "other"];
const NODE = [...NAMES, "(file)"];
const report = ([passed, failed, skipped], failures, broken, ran) => ({
  counts: { passed, failed, skipped },
  failed: failures,
  broken,
  ran: ran?.toSorted() ?? null,
});
const sorted = (read) => ({ ...read, ran: read.ran?.toSorted() ?? null });

const OUTPUTS = {
  "node-tap": report(
    [7, 1, 3],
    [DIVIDES],
    ["/project/broken.test.js"],
    [...NODE, "parent", "parent > child"],
  ),
  "node-spec": report([5, 1, 2], [DIVIDES], ["/project/broken.test.js"], NODE),
  "node-spec-hooks": report(
    [1, 2, 0],
    ["net > needs network", "cache > expires"],
    ["store", "cache"],
    ["net > needs network", "store > saves", "cache > expires"],
  ),
  "node-only": report([1, 0, 1], [], [], ["chosen"]),
  tape: report([2, 1, 1], ["math > divides"], [], ["adds", "divides", "should be strictly equal"]),
  bats: report([1, 1, 1], ["divides"], [], ["adds", "divides"]),
  "vitest-default": report([4, 1, 2], [`math.test.js > ${DIVIDES}`], ["broken.test.js"], null),
  "vitest-dot": report([4, 1, 2], [`math.test.js > ${DIVIDES}`], ["broken.test.js"], null),
  "vitest-verbose": report([4, 1, 2], [`math.test.js > ${DIVIDES}`], ["broken.test.js"], NAMES),
  "vitest-other": report([1, 0, 0], [], [], null),
  "vitest-only": report([0, 1, 1], ["only.test.js > chosen"], [], null),
  "vitest-exit": report([0, 0, 0], [], ["exit.test.js"], []),
  "jest-default": report([4, 1, 2], [`./math.test.js > ${DIVIDES}`], ["./broken.test.js"], null),
  "jest-verbose": report([4, 1, 2], [`./math.test.js > ${DIVIDES}`], ["./broken.test.js"], NAMES),
  "jest-only": report([1, 0, 1], [], [], ["chosen"]),
  "mocha-spec": report([4, 1, 2], [DIVIDES], [], ["adds", "divides", "slow #1", "top", "other"]),
  "mocha-dot": report([4, 1, 2], [DIVIDES], [], null),
  "mocha-only": report([1, 0, 0], [], [], ["chosen"]),
};

test.each(Object.entries(OUTPUTS))("reads %s", (name, expected) => {
  expect(sorted(readTestOutput(fixture(name)))).toEqual(expected);
  expect(sorted(readTestOutput(fixture(name).replaceAll("\n", "\r\n")))).toEqual(expected);
});

test.each(
  Object.entries({
    // Its XML shows a test with subtests as a suite, and an empty suite as a test.
    "node-junit": report(
      [7, 1, 3],
      [DIVIDES],
      ["/project/broken.test.js"],
      [...NODE, "empty", "parent > child"],
    ),
    "vitest-junit": report([4, 1, 2], [`math.test.js > ${DIVIDES}`], ["broken.test.js"], NAMES),
    // Its XML shows a todo as passed.
    "jest-junit": report(
      [5, 1, 1],
      ["math deep divides"],
      ["broken.test.js"],
      [...NAMES, "math later"].map((name) => name.replaceAll(" > ", " ")),
    ),
    "pytest-junit": report(
      [1, 1, 1],
      ["test_math > test_divides"],
      ["test_broken"],
      ["TestMath > test_adds", "test_divides"],
    ),
  }),
)("reads %s", (name, expected) => {
  expect(sorted(readJUnit(fixture(name)))).toEqual(expected);
});

test("any two runs in one output add up", () => {
  for (const [first, a] of Object.entries(OUTPUTS)) {
    for (const [second, b] of Object.entries(OUTPUTS)) {
      const counts = ["passed", "failed", "skipped"].map((key) => a.counts[key] + b.counts[key]);
      const read = readTestOutput(fixture(first) + fixture(second));
      expect(Object.values(read.counts), `${first}, ${second}`).toEqual(counts);
      expect(read.failed.toSorted(), `${first}, ${second}`).toEqual([...a.failed, ...b.failed].sort());
      expect(sorted(read).ran, `${first}, ${second}`).toEqual(a.ran && b.ran && [...a.ran, ...b.ran].sort());
    }
  }
});

test("a run that never finished is unknown", () => {
  for (const name of ["jest-exit", "mocha-broken"]) expect(readTestOutput(fixture(name))).toBeNull();
  for (const name of Object.keys(OUTPUTS)) {
    expect(readTestOutput(fixture(name).split("\n").slice(0, 3).join("\n")), name).toBeNull();
  }
  expect(readJUnit(fixture("node-junit").slice(0, -20))).toBeNull();
  expect(readJUnit("<html/>")).toBeNull();
});

test("a cut keeps the summary's counts and drops the names", () => {
  const text = fixture("node-tap");
  const cut =
    text.slice(0, text.indexOf("failureType: 'subtestsFailed'")) +
    cutMarker(9) +
    text.slice(text.indexOf("1..8"));
  expect(readTestOutput(cut)).toMatchObject({ counts: OUTPUTS["node-tap"].counts, ran: null });
});

test("entities are not expanded", () => {
  expect(readJUnit('<!DOCTYPE a [<!ENTITY x "y">]><testsuite><testcase name="&x;"/></testsuite>')).toBeNull();
});

test("shuffled output never throws or gives a count below zero", () => {
  const lines = [...Object.keys(OUTPUTS), "node-junit"].flatMap((name) => fixture(name).split("\n"));
  const line = fc.oneof(fc.constantFrom(...lines), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(fc.array(line, { size: "large" }), (picked) => {
      for (const read of [readTestOutput, readJUnit]) {
        expect(Math.min(0, ...Object.values(read(picked.join("\n"))?.counts ?? {}))).toBe(0);
      }
    }),
  );
});

test.each([
  ["ok 1 ", " "],
  ["✔ a", " (1"],
  ["FAIL a", " (1"],
  [" ✓ a > ", " (retry x1)"],
  ["Test Suites: \nTests: ", "1"],
  ["", "\u001b[1"],
  ["", "# Subtest: a\n"],
  ["", "<testsuite>"],
  ["<testsuite ", "a"],
])("reads 2 MB of %j and %j within the time limit", (start, unit) => {
  const text = start + unit.repeat(2_000_000 / unit.length);
  expect([readTestOutput(text), readJUnit(text)]).toEqual([null, null]);
});
