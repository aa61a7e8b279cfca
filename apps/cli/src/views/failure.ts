import type { Task } from "@shonin/core/api/task";
import { stripColours } from "@shonin/core/text/clean";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { checksOn } from "@shonin/core/verification/named-checks";
import { separatePackages } from "@shonin/core/verification/reports/separate";

const mostLines = 12;
const longestLine = 300;

/** A stack frame, with the dump of the error's fields that Node puts after the last one. */
const frame = /^ +at [^\n]*:\d+\)?(?: \{\n(?: [^\n]*\n){0,20}? +\})?$/gm;
const noise =
  /^\s*$|^npm warn |^[ℹ#] \w+ [\d.]+$|^1\.\.\d+$|\(node:[\w/]+:\d+|^ +(?:---|\.\.\.|duration_ms: .*|stack: \|-)$/;
const failure = /^\s*(?:not ok\b|[✖✗×●]|FAIL|--- FAIL)/;

/** The checks that `failureReport` is about. None if it is about the tests. */
export function failingChecks({ checks, testRuns }: Task): string[] {
  const run = testRuns.at(-1);
  if (!run || !hasNoNewFailure(run)) return [];
  return checksOn(checks, run.commit).flatMap(({ name, status }) => (status === "failed" ? name : []));
}

/** The last lines of a failed run that say something, so that stacks and counters do not crowd out the cause. */
export function endOfFailure(report: string): string {
  const lines = separatePackages(stripColours(report).split(/\r?\n/))
    .join("\n")
    .replace(frame, "")
    .split("\n")
    .filter((line) => !noise.test(line))
    .map((line) => (line.length > longestLine ? `${line.slice(0, longestLine)}…` : line));
  const end = Math.max(0, lines.length - mostLines);
  const last = lines.findLastIndex((line) => failure.test(line));
  // A last failure with something under it is the explanation; one at the very end is only a summary.
  const start = last >= 0 && last < lines.length - 2 ? last : end;
  return lines.slice(start, start + mostLines).join("\n");
}
