import type { Counts } from "../../api/test-run.ts";

/** What a test runner said of one run. */
export type TestReport = {
  /** Tests alone: no suites, and no files that failed to load. */
  counts: Counts;
  /** The tests that failed, named as a person would look them up. */
  failed: string[];
  /** Files or packages that failed outside any test, such as by a syntax error. */
  broken: string[];
  /** Every test that passed or failed, without its file's path. Null if the runner did not name them all. */
  ran: string[] | null;
  /** A name of `failed` or `broken`, once for each further failure under it, such as a second subtest. */
  repeats?: string[];
  /** A part of the output is missing, and may have held a failure that nothing counts. */
  hasGap?: boolean;
};

/** `tap` includes node:test, whatever its reporter. */
export type Runner =
  | "tap"
  | "vitest"
  | "jest"
  | "mocha"
  | "bun"
  | "pytest"
  | "unittest"
  | "go"
  | "cargo"
  | "nextest"
  | "rspec"
  | "minitest"
  | "php"
  | "maven"
  | "gradle";

/** One summary in a command's output, and the index of its line. */
export type Run = TestReport & { line: number };

/** Null if the runner ran and its tests cannot be counted: a part would undercount. */
export type Reader = (lines: string[]) => Run[] | null;
