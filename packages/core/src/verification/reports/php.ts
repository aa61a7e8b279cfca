import type { Run, TestReport } from "./report.ts";
import { checkNames } from "./tally.ts";

const PHPUNIT_START = /^PHPUnit \d\S* .{0,40}by Sebastian Bergmann/;
const PHPUNIT_SUMMARY =
  /^(?:OK \((\d{1,9}) tests?, \d+ assertions?\)|Tests: (\d{1,9}), Assertions: \d+|No tests executed!)/;
const PEST_SUMMARY = /^ *Tests: +\d{1,9} [a-z]{1,12}(?:, \d{1,9} [a-z]{1,12}){0,12}( \(\d+ assertions?\))?$/;

/** Reads PHPUnit, and Pest, whose format `artisan test` shares. */
export function readPhp(lines: string[]): Run[] | null {
  const runs: Run[] = [];
  let body: string[] = [];
  let isOpen = false;
  for (const [at, whole] of lines.entries()) {
    const line = whole.trimEnd();
    const summary = PHPUNIT_SUMMARY.exec(line);
    if (PHPUNIT_START.test(line)) {
      if (isOpen) return null;
      [body, isOpen] = [[], true];
    } else if (summary) {
      runs.push({ ...readPhpunit(body, line, Number(summary[1] ?? summary[2] ?? 0)), line: at });
      [body, isOpen] = [[], false];
    } else if (isPestSummary(line, lines[at + 1] ?? "")) {
      runs.push({ ...readPest(body, line), line: at });
      [body, isOpen] = [[], false];
    } else body.push(line);
  }
  return isOpen ? null : runs.map(checkNames);
}

function readPhpunit(body: string[], summary: string, total: number): TestReport {
  const count = (word: string): number => Number(new RegExp(`, ${word}: (\\d{1,9})`).exec(summary)?.[1] ?? 0);
  const failures = count("Errors") + count("Failures");
  const skipped = count("Skipped") + count("Incomplete");
  const [listed, marked, ran]: [string[], string[], string[]] = [[], [], []];
  let isFailureList = false;
  let group = "";
  for (const line of body) {
    if (line === "Summary of non-successful tests:") break;
    if (/^There (?:was|were) \d+ /.test(line)) isFailureList = /\d (?:error|failure)s?:$/.test(line);
    const entry = /^\d+\) ([^\s:]+::\S+(?: with data set (?:#\d+|"[^"]*"))?)/.exec(line)?.[1];
    if (entry && isFailureList) listed.push(entry);
    if (/^\S/.test(line)) group = line.slice(0, 200);
    const [, mark, name] = /^ ([✔✘☢⚠]) (.+)$/.exec(line) ?? [];
    if (name) ran.push(name);
    if (mark === "✘") marked.push(`${group} > ${name}`);
  }
  return {
    counts: { passed: Math.max(0, total - failures - skipped), failed: failures, skipped },
    failed: listed.length > 0 ? listed : marked,
    broken: [],
    ran,
  };
}

/** Jest's summary starts alike, and ends in a total. */
function isPestSummary(line: string, next: string): boolean {
  const match = PEST_SUMMARY.exec(line);
  return match !== null && !line.includes("total") && (!!match[1] || /^ +(?:Duration|Time): /.test(next));
}

function readPest(body: string[], summary: string): TestReport {
  const count = (words: string): number =>
    [...summary.matchAll(new RegExp(`(\\d+) (?:${words})`, "g"))].reduce((sum, [, n]) => sum + Number(n), 0);
  const [failed, ran]: [string[], string[]] = [[], []];
  let group = "";
  for (const line of body) {
    group = /^ +(?:PASS|FAIL|WARN|TODO|DEPR|NOTI|RISK) {2}(\S{1,200})/.exec(line)?.[1] ?? group;
    const [, mark, text] = /^ {2}([✓⨯!]) (.+)$/.exec(line) ?? [];
    if (!text || !group) continue;
    const name =
      text
        .replace(/ \d+\.\d\ds$/, "")
        .split(" → ", 1)[0]
        ?.trimEnd() ?? text;
    // Pest cuts a long name to fit beside its timing, so the cut moves from run to run.
    if (!name.endsWith("…")) ran.push(name);
    if (mark === "⨯") failed.push(`${group} > ${name}`);
  }
  return {
    counts: {
      passed: count("passed|risky|warning|deprecated|notice"),
      failed: count("failed"),
      skipped: count("skipped|incomplete|todo"),
    },
    failed,
    broken: [],
    ran,
  };
}
