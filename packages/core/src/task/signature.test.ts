import { expect, test } from "vitest";
import { failureSignature } from "./signature.ts";

const run = (ms, folder, port, got) =>
  `\x1b[31m✖ parses (${ms}ms)\x1b[39m\n  duration_ms: ${ms}\n  at /tmp/${folder}/a.js\n  127.0.0.1:${port}\n  expected 2, got ${got}\n1 failed in ${ms}s`;

test("timings, temporary paths and ports do not make a failure new", () => {
  expect(failureSignature("failed", run(1.25, "x1", 4001, 3))).toBe(
    failureSignature("failed", run(310, "q7", 5123, 3)),
  );
});

test("another value or another outcome does", () => {
  const first = failureSignature("failed", run(1, "x", 1, 3));
  expect(failureSignature("failed", run(1, "x", 1, 4))).not.toBe(first);
  expect(failureSignature("timed_out", run(1, "x", 1, 3))).not.toBe(first);
});
