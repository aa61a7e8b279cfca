import { MOCHA_SUMMARY } from "./mocha.ts";
import { isTestFile, readTotals, type Totals, WHOLE_FILE } from "./node-test.ts";
import { Outline } from "./outline.ts";
import type { Run, TestReport } from "./report.ts";
import { namesThatFailed, namesThatRan, type Result } from "./tally.ts";

type Entry = Result & { parent: boolean; file: boolean; isRecapped: boolean };

/** node:test's spec reporter. */
export function readNodeSpec(lines: string[]): Run[] {
  const runs: Run[] = [];
  let entries: Entry[] = [];
  let outline = new Outline();
  let inRecap = false;
  // The recap repeats a suite's line, with its timing, unless only the tests in it failed.
  const lastSeen = new Map(lines.flatMap((line, index) => (line.startsWith("✖ ") ? [[line, index]] : [])));
  for (const [index, line] of lines.entries()) {
    const totals = line.startsWith("ℹ tests ") ? readTotals(lines, index) : null;
    if (totals) {
      runs.push({ ...reportOf(entries, totals), line: index });
      [entries, outline, inRecap] = [[], new Outline(), false];
    }
    if (MOCHA_SUMMARY.test(line)) entries = [];
    if (line === "✖ failing tests:") inRecap = true;
    const [, spaces = "", mark, rest = ""] = /^( *)([▶✔✖﹣⚠]) (.*)$/.exec(line) ?? [];
    if (!mark || (inRecap && lines[index - 1]?.startsWith("test at "))) continue;
    const timing = / \([\d.]+ms\)( # |$)/.exec(rest);
    if (!timing) {
      if (mark === "▶") outline.open(spaces.length, rest);
      continue;
    }
    const parent = outline.isOpenAt(spaces.length);
    const name = outline.name(spaces.length, rest.slice(0, timing.index));
    const outcome = timing[1] || mark === "﹣" ? "skipped" : mark === "✖" ? "failed" : "passed";
    const isRecapped = (lastSeen.get(`✖ ${rest}`) ?? -1) > index;
    entries.push({ name, outcome, parent, file: !parent && spaces === "" && isTestFile(name), isRecapped });
  }
  return runs;
}

function reportOf(entries: Entry[], totals: Totals): TestReport {
  const isBroken = ({ file, outcome }: Entry): boolean => file && outcome === "failed";
  const broken = entries.filter(isBroken).map(({ name }) => name);
  // A suite and a test with subtests look alike. Where a run has both, the names miss the counts.
  const tests = entries
    .filter((entry) => !isBroken(entry) && (!entry.parent || totals.suites === 0))
    .map((entry) => (entry.file ? { ...entry, name: WHOLE_FILE } : entry));
  const counts = { ...totals.counts, failed: totals.counts.failed - broken.length };
  const suites = entries.filter(({ parent, isRecapped }) => parent && isRecapped && totals.suites !== 0);
  return {
    counts,
    failed: namesThatFailed(tests),
    broken: [...broken, ...namesThatFailed(suites)],
    ran: namesThatRan(tests, counts),
  };
}
