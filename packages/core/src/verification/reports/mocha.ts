import { joinNames } from "./outline.ts";
import type { Run, TestReport } from "./report.ts";
import { namesThatRan, type Result } from "./tally.ts";

export const MOCHA_SUMMARY = /^ {2}(\d+) passing \(\d+(?:ms|[smhd])\)$/;
const OTHER_SUMMARY = /^(?:ℹ tests |Tests: | +Tests {2})/;
const HOOK = /^"(?:before|after) (?:all|each)" hook/;
const MAX_DEPTH = 30;

/**
 * mocha's spec and dot reporters. A suite's title looks like any line that a test logs, so `ran` holds
 * the tests' own titles alone.
 */
export function readMocha(lines: string[]): Run[] {
  const summaries = lines.flatMap((line, index) => (MOCHA_SUMMARY.test(line) ? [index] : []));
  return summaries.map((line, run) => ({
    ...readRun(lines.slice(summaries[run - 1] ?? 0, line), lines.slice(line, summaries[run + 1])),
    line,
  }));
}

function readRun(before: string[], after: string[]): TestReport {
  const results = passesIn(before);
  const summary = after.slice(0, 3).join("\n");
  const count = (word: string): number =>
    Number(new RegExp(`^ {2}(\\d+) ${word}`, "m").exec(summary)?.[1] ?? 0);
  const failing = count("failing");
  const failed: string[] = [];
  const broken: string[] = [];
  for (const [index, line] of after.entries()) {
    const ordinal = failed.length + broken.length + 1;
    if (ordinal > failing || !line.startsWith(`  ${ordinal}) `)) continue;
    const titles = titlesOfFailure(
      line.slice(line.indexOf(")") + 2),
      after.slice(index + 1, index + MAX_DEPTH),
    );
    const title = titles.at(-1) ?? "";
    (HOOK.test(title) ? broken : failed).push(titles.reduce(joinNames, ""));
    if (!HOOK.test(title)) results.push({ name: title, outcome: "failed" });
  }
  const counts = { passed: count("passing"), failed: failing - broken.length, skipped: count("pending") };
  return { counts, failed, broken, ran: namesThatRan(results, counts) };
}

function passesIn(lines: string[]): Result[] {
  return lines
    .slice(lines.findLastIndex((line) => OTHER_SUMMARY.test(line)) + 1)
    .flatMap((line): Result[] => {
      const title = /^ {2,}[✔✓] (.*)$/.exec(line)?.[1];
      return title === undefined ? [] : [{ name: title.replace(/ \(\d+ms\)$/, ""), outcome: "passed" }];
    });
}

/** Each title stands two columns deeper than its suite's, and the last ends in a colon. */
function titlesOfFailure(first: string, rest: string[]): string[] {
  const titles = [first];
  for (const line of rest) {
    const indent = 5 + 2 * titles.length;
    if (!line.startsWith(" ".repeat(indent))) break;
    titles.push(line.slice(indent));
  }
  return titles.map((title, index) => (index === titles.length - 1 ? title.replace(/:$/, "") : title));
}
