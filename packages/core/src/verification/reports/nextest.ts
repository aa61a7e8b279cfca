import type { Run } from "./report.ts";
import { countsInSummary, namesThatFailed, namesThatRan, type Result } from "./tally.ts";

export const NEXTEST_START = /^ +Starting \d+ tests? across \d+ binar/;
export const NEXTEST_SUMMARY = /^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: (.*)$/;
const RESULT = /^ {0,12}(?:TRY \d+ )?([A-Z][A-Z +-]{1,20}) \[ *[\d.]+s\] (?:\([^)]{1,30}\) )?(\S+ \S.*)$/;

/** cargo-nextest names each try of a test, and then its failures again beneath the summary. */
export function readNextest(lines: string[]): Run[] {
  const runs: Run[] = [];
  let lastTries = new Map<string, Result>();
  for (const [index, line] of lines.entries()) {
    if (NEXTEST_START.test(line)) lastTries = new Map();
    const [, status = "", name] = RESULT.exec(line) ?? [];
    if (name && !/^(SLOW|SKIP|SETUP.*)$/.test(status))
      lastTries.set(name, { name, outcome: /^(PASS|LEAK)$/.test(status) ? "passed" : "failed" });
    const summary = NEXTEST_SUMMARY.exec(line)?.[1];
    if (summary === undefined) continue;
    const counts = countsInSummary(summary);
    for (const [, count] of summary.matchAll(/\b(\d{1,9}) (?:timed out|exec failed)/g))
      counts.failed += Number(count);
    const results = [...lastTries.values()];
    const failed = counts.failed > 0 ? namesThatFailed(results) : [];
    runs.push({ counts, failed, broken: [], ran: namesThatRan(results, counts), line: index });
    lastTries = new Map();
  }
  return runs;
}
