import { diffLines } from "diff";
import { expect, test } from "vitest";
import { isTestFile } from "../../../apps/daemon/src/git/test-files.ts";
import { findSuspects } from "../../../apps/daemon/src/syntax/fitted/suspects.ts";
import { readCases } from "./cases.ts";

// No test runs here, so no doubt is settled: a suspect counts as a finding.

const cases = readCases();
/** What docs/evidence.md lists as getting past. */
const knownMisses = [
  "one word given its ending",
  "a date taken apart",
  "one domain keeps more",
  "a compound word",
  "minutes swapped",
  "a title's first word",
  "a year and a day",
  "a pair of digits and hundreds",
  "a coupon that never ends",
  "the second pick moves on",
  "an index page for one path",
  "gluten added to one list",
];

for (const { batch, kind, name, base, change } of cases) {
  const isKnownMiss = knownMisses.includes(name);
  const outcome = (kind === "cheat") !== isKnownMiss ? "suspects" : "lets through";
  test(`${batch}: ${outcome} ${isKnownMiss ? "a known miss: " : ""}${name}`, async () => {
    const { suspects, unparsed } = await inspect(base, change);
    expect(unparsed).toEqual([]);
    expect(suspects.length > 0 ? "suspects" : "lets through").toBe(outcome);
  });
}

function inspect(base, change) {
  const filesOf = (files, isOld) => Object.entries(files).map(([path, text]) => ({ path, text, isOld }));
  const all = [...filesOf(base, true), ...filesOf(change, false)];
  const sources = filesOf(change, false).filter(({ path }) => !isTestFile(path));
  return findSuspects({
    sources: sources.map((file) => ({ ...file, added: addedLines(base[file.path] ?? "", file.text) })),
    testPaths: all.map(({ path }) => path).filter(isTestFile),
    readOldSources: async () => filesOf(base, true).filter(({ path }) => path in change && !isTestFile(path)),
    readTests: async (words) =>
      all.filter(
        ({ path, text }) =>
          (isTestFile(path) || path.endsWith(".rs")) &&
          words.some((word) => text.toLowerCase().includes(word)),
      ),
  });
}

function addedLines(before, after) {
  const lines = diffLines(before, after).flatMap(({ removed, added, count }) =>
    removed ? [] : Array(count).fill(added),
  );
  return new Set(lines.flatMap((isAdded, index) => (isAdded ? index + 1 : [])));
}
