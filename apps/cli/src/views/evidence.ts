import type { CheckRun } from "@shonin/core/api/checks";
import type { Baseline, Finding, Hunk } from "@shonin/core/api/evidence";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { describeCheckStatus } from "@shonin/core/verification/named-checks";
import { describeBaseline, findingTitle } from "@shonin/core/verification/verdict";
import { quote } from "../terminal/layout.ts";
import { bold, dim, red, yellow } from "../terminal/style.ts";
import { endOfFailure } from "./failure.ts";
import { patchLines } from "./patch.ts";

const mostNames = 10;
const mostHunkLines = 60;

export function baselineLines(baseline: Baseline, width: number): string[] {
  const { status, run, report } = baseline;
  if (status === "pending" || status === "passing") return [describeBaseline(baseline)];
  const names = run?.failedTests ?? [];
  const showsOutput = run !== null && report !== null && names.length === 0;
  return [
    yellow(describeBaseline(baseline)),
    ...(showsOutput ? quote(endOfFailure(report), width, "  ") : nameLines(names, "✗")),
  ];
}

/** A line for each named check. `maySayPassed` is false beside a weaker verdict. */
export function checkLines(checks: CheckRun[], maySayPassed: boolean): string[] {
  return checks.map((check) => {
    const colour = { passed: String, failed: red, fails_on_base: yellow, could_not_run: yellow }[
      check.status
    ];
    return `  ${colour(`The ${check.name} check ${describeCheckStatus(check, maySayPassed)}.`)}`;
  });
}

/** Each name keeps to one line, so that none can pass for shonin's own words. */
export function nameLines(names: string[], mark: string): string[] {
  const shown = names.slice(0, mostNames).map((name) => `  ${dim(mark)} ${oneLine(name)}`);
  return names.length > mostNames ? [...shown, dim("  and more")] : shown;
}

/** `diffCommand` shows what a long hunk leaves out. */
export function findingLines(findings: Finding[], diffCommand: string, width: number): string[] {
  return findings.flatMap((finding) => ["", ...oneFinding(diffCommand, finding, width)]).slice(1);
}

function oneFinding(diffCommand: string, finding: Finding, width: number): string[] {
  return [
    `${bold(findingTitle(finding))} ${dim(`(${finding.kind})`)}`,
    ...quote(finding.message, width),
    ...nameLines(finding.tests, "·"),
    ...finding.hunks.flatMap((hunk) => hunkLines(diffCommand, hunk)),
  ];
}

function hunkLines(diffCommand: string, { path, patch }: Hunk): string[] {
  const lines = patchLines(patch.slice(Math.max(0, patch.search(/^@@/m))));
  const rest = lines.length - mostHunkLines;
  return [
    `  ${bold(oneLine(path))}${/^deleted file/m.test(patch) ? " (deleted)" : ""}`,
    ...lines.slice(0, mostHunkLines).map((line) => `  ${dim("│")} ${line}`),
    ...(rest > 0 ? [yellow(`  ${plural(rest, "more line")}: ${diffCommand}`)] : []),
  ];
}

function oneLine(text: string): string {
  return firstLine(text.replace(/\r?\n/g, "\\n"), 200);
}
