import { expect, test } from "vitest";
import { concludeProof } from "./conclusions.ts";

const run = (passed, failedTests = []) => ({
  counts: { passed, failed: failedTests.length },
  failedTests,
  knownFailures: failedTests,
});

test.each([
  ["passes every test", "passes_without", ["passing", run(9), run(9)]],
  ["passes fewer tests", "unknown", ["passing", run(9), run(12)]],
  ["passes other tests", "unknown", ["passing", run(9), run(9), ["new"]]],
  ["fails alike", "passes_without", ["failing", run(9, ["old"]), run(9, ["old"])]],
  ["fails alike in fewer tests", "unknown", ["failing", run(9, ["old"]), run(12, ["old"])]],
  ["fails and stops early", "fails_without", ["failing", run(2, ["red"]), run(12)]],
])("where the base's source %s, the proof is %s", (_, status, seen) => {
  expect(concludeProof(...seen).status).toBe(status);
});
