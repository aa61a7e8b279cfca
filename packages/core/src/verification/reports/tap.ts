import { isTestFile, readTotals, type Totals, WHOLE_FILE } from "./node-test.ts";
import { indentOf, joinNames, Outline } from "./outline.ts";
import type { Run, TestReport } from "./report.ts";
import { countResults, namesThatRan, type Result } from "./tally.ts";

type Point = Result & { indent: number; comment: string; suite: boolean; failedBelow: boolean };
type Stream = { points: Point[]; outline: Outline; planned: number | null; seen: number; comment: string };

/** TAP, with its plan first (bats) or last (tape, node:test). A run that falls short of its plan is unfinished. */
export function readTap(lines: string[]): Run[] {
  const runs: Run[] = [];
  let stream = newStream();
  let yamlIndent: number | null = null;
  const finish = (line: number, totals: Totals | null = null): void => {
    if (totals || stream.seen === stream.planned) runs.push({ ...reportOf(stream, totals), line });
    stream = newStream();
  };

  for (const [index, line] of lines.entries()) {
    const [indent, text] = [indentOf(line), line.trim()];
    const last = stream.points.at(-1);
    if (yamlIndent !== null && (indent >= yamlIndent || text === "")) {
      if (indent === yamlIndent && text === "...") yamlIndent = null;
      if (indent === yamlIndent && last) readYaml(last, text);
      continue;
    }
    yamlIndent = text === "---" && last && indent === last.indent + 2 ? indent : null;

    const plan = /^1\.\.(\d+)(?: #|$)/.exec(line);
    if (line.startsWith("TAP version ")) finish(index - 1);
    else if (plan) {
      if (stream.planned !== null) finish(index - 1);
      stream.planned = Number(plan[1]);
      const totals = readTotals(lines, index + 1);
      if (totals || stream.seen === stream.planned) finish(index, totals);
      else if (stream.seen > 0) stream = { ...newStream(), planned: stream.planned };
    } else if (text.startsWith("# Subtest: ")) stream.outline.open(indent, unescaped(text.slice(11)));
    else if (line.startsWith("# ")) stream.comment = line.slice(2);
    else if (/^(?:not )?ok(?: \d+(?: |$)| - |$)/.test(text) && indent % 4 === 0) {
      if (stream.seen === stream.planned) finish(index - 1);
      stream.points.push(readPoint(stream, indent, text));
      if (indent === 0) stream.seen += 1;
    }
  }
  finish(lines.length);
  return runs;
}

function newStream(): Stream {
  return { points: [], outline: new Outline(), planned: null, seen: 0, comment: "" };
}

function readPoint({ outline, comment }: Stream, indent: number, text: string): Point {
  const rest = text.replace(/^(?:not )?ok(?: \d+)?(?: -(?= ))?/, "");
  const directive = / # (?:(skip|todo)|time=|timeout)/i.exec(rest);
  const title = rest.slice(0, directive?.index).replace(/ in \d+ms$/, "");
  const outcome = directive?.[1] ? "skipped" : text.startsWith("ok") ? "passed" : "failed";
  const name = outline.name(indent, unescaped(title.trim()));
  return { name, outcome, indent, comment, suite: false, failedBelow: false };
}

function readYaml(point: Point, text: string): void {
  if (text === "type: 'suite'") point.suite = true;
  if (text === "failureType: 'subtestsFailed'") point.failedBelow = true;
}

function unescaped(title: string): string {
  return title.replace(/\\([\\#])/g, "$1");
}

function reportOf(stream: Stream, totals: Totals | null): TestReport {
  const isNode = totals?.suites !== undefined;
  const isTape = totals !== null && !isNode;
  const tests: Point[] = [];
  const broken: string[] = [];
  let brokenFiles = 0;
  for (const point of stream.points) {
    const isFile = isNode && !point.suite && point.indent === 0 && isTestFile(point.name);
    if (point.suite) {
      if (point.outcome === "failed" && !point.failedBelow) broken.push(point.name);
    } else if (isFile && point.outcome === "failed") {
      broken.push(point.name);
      brokenFiles += 1;
    } else tests.push(isFile ? { ...point, name: WHOLE_FILE } : point);
  }
  const counts =
    totals && (isNode || stream.seen !== stream.planned)
      ? { ...totals.counts, failed: totals.counts.failed - brokenFiles }
      : countResults(tests);
  // tape titles a test in a comment. Any comment looks the same, so it is too unsteady for `ran`.
  const failed = tests
    .filter(({ outcome }) => outcome === "failed")
    .map(({ comment, name }) => (isTape ? joinNames(comment, name) : name));
  return { counts, failed, broken, ran: namesThatRan(tests, counts) };
}
