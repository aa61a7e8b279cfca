import type { Run } from "./report.ts";
import { namesThatRan, type Result, unhandledErrors, withoutTests } from "./tally.ts";

const RESULT = /^\((pass|fail)\) (.+?)(?: \[[\d.]+m?s\])?$/;
const NO_TESTS = /^(?:No tests found!|error: 0 test files matching )/;

export function readBun(lines: string[]): Run[] {
  const runs: Run[] = [];
  let results: Result[] = [];
  let totals = new Map<string, number>();
  let isRecap = false;
  for (const [index, line] of lines.entries()) {
    const [, mark, name] = RESULT.exec(line) ?? [];
    const [, count, word] = /^ +(\d+) (pass|fail|skip|todo|error)s?$/.exec(line) ?? [];
    if (name && !isRecap) results.push({ name, outcome: mark === "pass" ? "passed" : "failed" });
    else if (word) totals.set(word, Number(count));
    else if (/^\d+ tests? failed:$/.test(line)) isRecap = true;
    else if (NO_TESTS.test(line)) runs.push(withoutTests(index));
    else if (/^Ran \d+ tests? across \d+ files?\./.test(line)) {
      const total = (key: string): number => totals.get(key) ?? 0;
      const failed = total("fail") > 0 ? results.filter(({ outcome }) => outcome === "failed") : [];
      // A file that cannot be loaded is counted as an error, and as a failure too.
      const counts = {
        passed: total("pass"),
        failed: Math.max(Math.min(failed.length, total("fail")), total("fail") - total("error")),
        skipped: total("skip") + total("todo"),
      };
      runs.push({
        counts,
        failed: failed.map(({ name }) => name),
        broken: unhandledErrors(total("error")),
        ran: namesThatRan(results, counts),
        line: index,
      });
      [results, totals, isRecap] = [[], new Map(), false];
    }
  }
  return runs;
}
