import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readCargo } from "./cargo.ts";
import { asPlainGo, readGo } from "./go.ts";
import { readPhp } from "./php.ts";
import { readPytest } from "./pytest.ts";
import { sumReports } from "./tally.ts";

const summed = (reader) => (lines: string[]) => sumReports(reader(lines) ?? []);
const readers = {
  pytest: summed(readPytest),
  go: summed(readGo),
  cargo: summed(readCargo),
  php: summed(readPhp),
};
const root = new URL("./testing/fixtures/", import.meta.url);
const load = (path: string) => readFileSync(new URL(path, root), "utf8").split("\n");
const read = (runner: string, ...names: string[]) =>
  readers[runner as keyof typeof readers](names.flatMap((name) => load(`${runner}/${name}.txt`)));
const report = (passed: number, failed: number, skipped: number, rest = {}) => ({
  counts: { passed, failed, skipped },
  failed: [],
  broken: [],
  ran: null,
  ...rest,
});

describe("pytest", () => {
  const failed = ["TestParse::test_digit[a - b]", "test_divides", "test_setup", "test_teardown"];
  const ran = [...failed, "TestParse::test_digit[1]", "test_adds", "test_xpass"].sort();

  test.each([
    ["default", undefined],
    ["quiet", undefined],
    ["verbose", ran],
    ["all-outcomes", ran],
  ])("%s counts each test once", (name, names) => {
    const got = read("pytest", name);
    expect(got?.counts).toEqual({ passed: 3, failed: 4, skipped: 2 });
    expect(got?.failed.sort()).toEqual(failed.map((id) => `test_math.py::${id}`));
    expect(got?.ran?.sort()).toEqual(names);
  });

  test("a session in a test's captured output is not a run", () => {
    const lines = load("pytest/default.txt");
    const at = lines.findIndex((line) => line.includes("short test summary"));
    lines.splice(at, 0, "--- Captured stdout call ---", ...load("pytest/collection-error.txt"));
    expect(readers.pytest(lines)).toEqual(read("pytest", "default"));
  });
});

test.each([
  ["pytest", "passing", report(1, 0, 0)],
  ["pytest", "collection-error", report(0, 0, 0, { broken: ["test_bad.py"], ran: [] })],
  ["pytest", "no-tests", report(0, 0, 0, { ran: [] })],
  ["go", "plain", null],
  [
    "go",
    "verbose",
    report(3, 2, 1, {
      failed: ["TestDivide", "TestDivide/by_zero"],
      ran: ["TestAdd", "TestDivide", "TestDivide/by_zero", "TestDivide/by_one", "TestTrim"],
    }),
  ],
  ["go", "build-failure", report(1, 0, 0, { broken: ["example.com/calc/bad"], ran: ["TestTrim"] })],
  [
    "cargo",
    "default",
    report(4, 1, 1, {
      failed: ["tests::divides"],
      ran: ["tests::adds", "tests::divides", "tests::panics", "outside", "add (doc test)"],
    }),
  ],
  ["cargo", "quiet", report(4, 1, 1, { failed: ["tests::divides"] })],
  ["cargo", "build-failure", report(0, 0, 0, { broken: ["calc"], ran: [] })],
  [
    "php",
    "default",
    report(3, 3, 2, {
      failed: [
        "MathTest::testThrows",
        "MathTest::testDivides",
        'MathTest::testPositive with data set "below zero"',
      ],
    }),
  ],
  [
    "php",
    "testdox",
    report(3, 3, 2, {
      failed: ["Math > Divides", "Math > Throws", 'Math > Positive with data set "below zero"'],
      ran: [
        "Adds",
        "Divides",
        "Throws",
        "Risky",
        "Positive with data set #0",
        'Positive with data set "below zero"',
      ],
    }),
  ],
  ["php", "passing", report(1, 0, 0)],
  ["php", "no-tests", report(0, 0, 0, { ran: [] })],
])("%s: %s", (runner, name, expected) => expect(read(runner, name)).toEqual(expected));

test("Go's verbose output is cut down to its failures, each above its messages", () => {
  const plain = asPlainGo(load("go/verbose.txt")).join("\n");
  expect(plain).toMatch(/--- FAIL: TestDivide\/by_zero .*\n +\w+_test\.go:\d+: /);
  expect(plain).not.toMatch(/=== RUN|--- PASS/);
});

// Not a recording: written to match Pest output seen in public bug reports.
test("Pest", () => {
  const lines = [
    "   FAIL  Tests\\Unit\\MathTest",
    "  ✓ it adds                          0.01s  ",
    "  ⨯ it divides                       0.02s  ",
    "  - it rounds → later",
    "   FAILED  Tests\\Unit\\MathTest > it divides",
    "  Tests:    1 failed, 1 skipped, 1 passed (2 assertions)",
    "  Duration: 0.11s",
  ];
  const failed = ["Tests\\Unit\\MathTest > it divides"];
  expect(readers.php(lines)).toEqual(report(1, 1, 1, { failed, ran: ["it adds", "it divides"] }));
  expect(readers.php(lines.map((line) => line.replace("adds", "ad…")))?.ran).toBeNull();
});

describe.each([
  ["pytest", "verbose", 6],
  ["go", "verbose", 6],
  ["cargo", "default", 8],
  ["php", "testdox", 6],
] as const)("the %s reader", (runner, name, passedTwice) => {
  test("sums runs", () => {
    expect(read(runner, name, name)?.counts.passed).toBe(passedTwice);
  });

  test("knows nothing once a run exits early", () => {
    expect(read(runner, "exit")).toBeNull();
    expect(read(runner, name, "exit")).toBeNull();
    expect(read(runner, "exit", name)).toBeNull();
  });

  test("leaves other runners' output alone", () => {
    const others = readdirSync(root, { recursive: true, encoding: "utf8" }).filter(
      (path) => /\.\w+$/.test(path) && !path.startsWith(`${runner}/`),
    );
    expect(others.length).toBeGreaterThan(10);
    expect(others.filter((path) => readers[runner](load(path)) !== null)).toEqual([]);
  });

  test("gets through 2 MB lines inside a run", () => {
    const lines = load(`${runner}/${name}.txt`);
    const starts = ["", "FAILED a::", "test ", "--- PASS: ", "1) ", "  ✓ ", "  Tests: "];
    const long = ["1", " ", "=", "a::[ (", "--- PASS: "].map((unit) => unit.repeat(2e6 / unit.length));
    lines.splice(6, 0, ...starts.flatMap((start) => long.map((text) => start + text)));
    expect(readers[runner](lines)?.counts).toEqual(read(runner, name)?.counts);
  });
});
