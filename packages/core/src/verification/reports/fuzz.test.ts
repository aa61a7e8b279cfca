import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, mutatedText } from "../../testing/fuzz.ts";
import { readJUnit, readTestOutput } from "./read.ts";

const folder = new URL("testing/fixtures/", import.meta.url);
const samples = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith(".txt"))
  .map((name) => readFileSync(new URL(name, folder), "utf8"));
const pieces = ["9".repeat(400), "0", "-", "\nok 1\n", "\nnot ok 2 - a\n", "\n1..2\n", "<a>", "&#0;", "::"];

test("a damaged report is unknown, or has counts that can be stored", () => {
  const hits = { output: 0, junit: 0 };
  fuzz(
    500,
    fc.property(mutatedText(samples, pieces), (text) => {
      for (const [reader, report] of Object.entries({
        output: readTestOutput(text),
        junit: readJUnit(text),
      })) {
        if (!report?.counts) continue;
        hits[reader] += 1;
        for (const count of Object.values(report.counts))
          expect(Number.isSafeInteger(count) && count >= 0).toBe(true);
      }
    }),
  );
  expect(hits.output).toBeGreaterThan(100);
  expect(hits.junit).toBeGreaterThan(2);
});
