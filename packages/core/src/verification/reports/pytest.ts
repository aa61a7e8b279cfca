import type { Run, TestReport } from "./report.ts";
import { checkNames } from "./tally.ts";

const START = /^=+ test session starts =+$/;
const SUMMARY =
  /^(?:=+ )?(no tests ran|\d{1,9} [a-z ]{1,30}(?:, \d{1,9} [a-z ]{1,30}){0,15}) in \d+\.\d\d(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const OUTCOME = /^\d+ (?:passed|failed|skipped|xfailed|xpassed|deselected|errors?|warnings?)\b|^no tests/;
const NAME_FIRST = /^(\S.*?) (PASSED|FAILED|ERROR|XPASS)(?: \(.{0,200}\))?(?: {1,500}\[[ \d%/]+\])?$/;
const OUTCOME_FIRST = /^(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?(PASSED|FAILED|ERROR|XPASS) (\S.*)$/;
const MAX_LINE = 4000;

export function readPytest(lines: string[]): Run[] | null {
  const runs: Run[] = [];
  let body: string[] = [];
  let depth = 0;
  let isCaptured = false;
  for (const [index, whole] of lines.entries()) {
    const line = whole.slice(0, MAX_LINE).trimEnd();
    const tally = SUMMARY.exec(line)?.[1];
    if (START.test(line)) {
      // A test that runs pytest itself shows a whole session in its captured output.
      if (depth > 0 && !isCaptured) return null;
      depth += isCaptured && depth === 0 ? 2 : 1;
    } else if (tally === undefined || !OUTCOME.test(tally)) {
      if (depth > 1) continue;
      isCaptured ||= /^-+ Captured std/.test(line);
      body.push(line);
    } else if (depth > 1) {
      depth -= 1;
    } else {
      runs.push({ ...readRun(body, tally), line: index });
      [body, depth, isCaptured] = [[], 0, false];
    }
  }
  return depth > 0 ? null : runs.map(checkNames);
}

function readRun(body: string[], tally: string): TestReport {
  const count = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(tally)?.[1] ?? 0);
  const ran = new Set<string>();
  const failed = new Set<string>();
  const outcomes = { FAILED: new Set<string>(), ERROR: new Set<string>() };
  const broken = new Set<string>();
  let teardowns = 0;
  let isListing = true;
  for (const line of body) {
    if (/^=+ (?:FAILURES|ERRORS|PASSES|warnings summary) =+$/.test(line)) isListing = false;
    if (/^=+ short test summary info =+$/.test(line)) isListing = true;
    if (/^_+ ERROR at teardown of /.test(line)) teardowns += 1;
    const file = /^_+ ERROR collecting (.+) _+$/.exec(line)?.[1];
    if (file) broken.add(file);
    const result = isListing ? readResult(line) : null;
    if (!result) continue;
    const { id, outcome } = result;
    if (id.includes("::")) {
      ran.add(id);
      if (outcome !== "FAILED" && outcome !== "ERROR") continue;
      failed.add(id);
      outcomes[outcome].add(id);
    } else if (outcome === "ERROR" && /^\S+\.py$/.test(id) && count("error") > 0) broken.add(id);
  }
  // pytest counts a test whose teardown fails twice: by its own outcome, and as an error.
  const failedTwice = [...outcomes.FAILED].filter((id) => outcomes.ERROR.has(id)).length;
  const passedToo = Math.max(0, teardowns - failedTwice);
  return {
    counts: {
      passed: Math.max(0, count("passed") + count("xpassed") - passedToo),
      failed: Math.max(0, count("failed") + Math.max(0, count("error") - broken.size) - failedTwice),
      skipped: count("skipped") + count("xfailed"),
    },
    failed: [...failed],
    broken: [...broken],
    ran: [...ran].map((id) => id.slice(id.indexOf("::") + 2)),
  };
}

function readResult(line: string): { id: string; outcome: string } | null {
  const [, first, rest] = OUTCOME_FIRST.exec(line) ?? [];
  if (first && rest) return { id: cutAfterId(rest), outcome: first };
  const [, name, last] = (line.includes("::") && NAME_FIRST.exec(line)) || [];
  return name && last ? { id: cutAfterId(name), outcome: last } : null;
}

/** A message may follow the id, whose path and [parameters] may hold spaces and dashes too. */
function cutAfterId(text: string): string {
  const head = text.split(" - ", 1)[0] ?? text;
  const name = head.indexOf("::");
  if (name < 0) return head;
  let open = 0;
  for (let at = name; at < text.length; at += 1) {
    if (text[at] === "[") open += 1;
    else if (text[at] === "]") open -= 1;
    else if (text[at] === " " && open <= 0) return text.slice(0, at);
  }
  const end = text.indexOf("] - ");
  return open > 0 && end > 0 ? text.slice(0, end + 1) : text;
}
