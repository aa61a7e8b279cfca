import type { Mutant, Mutation } from "@shonin/core/api/checks";
import { firstLine } from "@shonin/core/text/clean";
import { type BranchEvidence, describeBranch } from "@shonin/core/verification/branch";
import { describeMutation, survivorsOf } from "@shonin/core/verification/mutation";
import { hanging, quote } from "../terminal/layout.ts";
import { bold, dim, green, red, yellow } from "../terminal/style.ts";
import { findingLines, nameLines } from "../views/evidence.ts";
import { endOfFailure } from "../views/failure.ts";

const colours = { verified: green, findings: yellow, no_new_failures: yellow, untested: yellow, failed: red };
const mutantOutcomes = { noticed: "noticed", survived: "missed", not_built: "does not build" };

/** The verdict in a line, the facts in another, and then what needs attention. */
export function branchLines(evidence: BranchEvidence, notices: string[], width: number): string[] {
  const { outcome, mark, sentence, notes } = describeBranch(evidence);
  const { base, failures, findings, testRuns } = evidence;
  const texts = (wanted: string): string[] =>
    notes.filter(({ tone }) => tone === wanted).map(({ text }) => text);
  const facts = texts("fact").join(" ");
  return [
    colours[outcome](`${mark} ${sentence}`),
    ...(facts ? hanging("  ", facts, width).map(dim) : []),
    ...[...texts("caution"), ...notices].flatMap((text) => hanging(`${yellow("!")} `, text, width)),
    ...failures.flatMap(({ check, report }) => [
      "",
      bold(report.split("\n", 1).join("")),
      ...(check === null ? nameLines(testRuns[0]?.failedTests ?? [], "✗") : []),
      ...quote(endOfFailure(report.slice(report.indexOf("\n$ ") + 1)), width, "  "),
    ]),
    ...(findings.length > 0
      ? ["", ...findingLines(findings, `git diff ${base.commit.slice(0, 7)} HEAD`, width)]
      : []),
  ];
}

export function mutationLines(mutation: Mutation | null, width: number): string[] {
  const remark = describeMutation(mutation);
  if (!remark) return [];
  return [
    ...hanging(remark.tone === "caution" ? `${yellow("!")} ` : "  ", remark.text, width),
    ...survivorsOf(mutation).flatMap(({ path, line, original, mutated }) => [
      `  ${bold(`${path.replaceAll("\n", "\\n")}:${line}`)}`,
      ...quote(`- ${original.trim()}\n+ ${mutated.trim()}`, width, "  "),
    ]),
  ];
}

export function mutantLine({ path, line, mutated, outcome }: Mutant): string {
  return `${path.replaceAll("\n", "\\n")}:${line} ${mutantOutcomes[outcome]} ${dim(firstLine(mutated, 60))}`;
}
