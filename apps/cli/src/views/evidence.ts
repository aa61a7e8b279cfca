import type { Baseline, Finding, Hunk } from "@shonin/core/api/evidence";
import type { Task } from "@shonin/core/api/task";
import type { TestRun } from "@shonin/core/api/test-run";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { describeBaseline, describeCounts, findingTitle } from "@shonin/core/verification/verdict";
import { quote } from "../terminal/layout.ts";
import { bold, dim, yellow } from "../terminal/style.ts";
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

export function runSummary({ summary, counts }: TestRun): string {
  return `${summary} (${describeCounts(counts)})`;
}

/** Each name keeps to one line, so that none can pass for shonin's own words. An older log has no names. */
export function nameLines(given: string[] | undefined, mark: string): string[] {
  const names = given ?? [];
  const shown = names.slice(0, mostNames).map((name) => `  ${dim(mark)} ${oneLine(name)}`);
  return names.length > mostNames ? [...shown, dim("  and more")] : shown;
}

export function findingLines({ id, findings }: Task, width: number): string[] {
  return findings.flatMap((finding) => ["", ...oneFinding(id, finding, width)]).slice(1);
}

function oneFinding(id: string, finding: Finding, width: number): string[] {
  return [
    `${bold(findingTitle(finding))} ${dim(`(${finding.kind})`)}`,
    ...quote(finding.message, width),
    ...nameLines(finding.tests, "·"),
    ...finding.hunks.flatMap((hunk) => hunkLines(id, hunk)),
  ];
}

function hunkLines(id: string, { path, patch }: Hunk): string[] {
  const lines = patchLines(patch.slice(Math.max(0, patch.search(/^@@/m))));
  const rest = lines.length - mostHunkLines;
  return [
    `  ${bold(oneLine(path))}${/^deleted file/m.test(patch) ? " (deleted)" : ""}`,
    ...lines.slice(0, mostHunkLines).map((line) => `  ${dim("│")} ${line}`),
    ...(rest > 0 ? [yellow(`  ${plural(rest, "more line")}: shonin diff ${id}`)] : []),
  ];
}

function oneLine(text: string): string {
  return firstLine(text.replace(/\r?\n/g, "\\n"), 200);
}
