import type { Finding } from "@shonin/core/api/evidence";
import { inert } from "@shonin/core/text/clean";
import { type BranchEvidence, describeBranch } from "@shonin/core/verification/branch";
import { describeSurvivor, survivorsOf } from "@shonin/core/verification/mutation";
import { describeCheckStatus } from "@shonin/core/verification/named-checks";
import { findingTitle } from "@shonin/core/verification/verdict";
import { endOfFailure } from "../views/failure.ts";

type Place = { file?: string; line?: number };

/** GitHub's workflow commands, one a line, for all that needs attention. */
export function annotations(evidence: BranchEvidence): string[] {
  const { audit, checks, failures, findings, mutation } = evidence;
  const { outcome, label, sentence } = describeBranch(evidence);
  return [
    ...(outcome === "untested" || outcome === "no_new_failures" ? [command("warning", label, sentence)] : []),
    ...failures.map(({ check, report }) =>
      command("error", check === null ? label : `The ${check} check failed`, endOfFailure(report)),
    ),
    ...findings.map((finding) =>
      command(
        "error",
        findingTitle(finding),
        [finding.message, ...finding.tests.slice(0, 10)].join("\n"),
        placeOf(finding),
      ),
    ),
    ...checks
      .filter(({ status }) => status === "fails_on_base" || status === "could_not_run")
      .map((run) =>
        command("warning", `The ${run.name} check ${describeCheckStatus(run, true)}`, run.summary),
      ),
    ...(audit?.suppressions ?? []).map(({ path, line, text }) =>
      command("warning", "A new comment silences a check", text, { file: path, line }),
    ),
    ...survivorsOf(mutation).map((mutant) =>
      command("notice", "The tests miss a change here", describeSurvivor(mutant), {
        file: mutant.path,
        line: mutant.line,
      }),
    ),
  ];
}

/** The first line that its first hunk changes. */
function placeOf({ hunks: [hunk] }: Finding): Place {
  const [, start, context = ""] = /^@@ -\S+ \+(\d+).*\n((?: .*\n)*)/m.exec(hunk?.patch ?? "") ?? [];
  const line = Number(start) + context.split("\n").length - 1;
  return { file: hunk?.path, line: line > 0 ? line : undefined };
}

function command(
  level: "error" | "warning" | "notice",
  title: string,
  message: string,
  place: Place = {},
): string {
  const encode = (text: string, special: RegExp): string => inert(text).replace(special, encodeURIComponent);
  const properties = Object.entries({ ...place, title: `shonin: ${title}` })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${encode(String(value), /[%\n:,]/g)}`);
  return `::${level} ${properties.join(",")}::${encode(message, /[%\n]/g)}`;
}
