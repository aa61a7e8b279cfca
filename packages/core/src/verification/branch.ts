import type { Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { plural } from "../text/plural.ts";
import { hasNoNewFailure } from "./known-failures.ts";
import { remarksOnChecks } from "./named-checks.ts";
import { verificationBy } from "./read.ts";
import { describeBaseline, describeCounts, describeVerdict, type Remark } from "./verdict.ts";
import { describeVerification } from "./wording.ts";

/** What `shonin verify` saw. As on a task, `verification` is null while a failure or a finding stands in its way. */
export type BranchEvidence = Pick<
  Task,
  | ("base" | "verification" | "findings" | "testRuns" | "checks" | "baseline")
  | ("audit" | "auditRuns" | "proof" | "mutation" | "preview")
> & {
  commit: string;
  /** `check` is null for the tests. `report` is a summary, the command, and the part of its output that matters. */
  failures: { check: string | null; report: string }[];
};

export type BranchVerdict = {
  outcome: "verified" | "findings" | "no_new_failures" | "untested" | "failed";
  mark: string;
  label: string;
  sentence: string;
  notes: Remark[];
};

/** The verdict on a commit that no task made, so it names no agent and no server. */
export function describeBranch(evidence: BranchEvidence): BranchVerdict {
  const [run] = evidence.testRuns;
  if (run) return { ...headline(evidence, run), notes: notesOn(evidence, run) };
  const sentence =
    "Not tested: there is no test command. Give one with --test, or set it in the base's shonin.toml.";
  return { outcome: "untested", mark: "~", label: "not tested", sentence, notes: [] };
}

function headline(evidence: BranchEvidence, run: TestRun): Omit<BranchVerdict, "notes"> {
  const { failures, findings, verification } = evidence;
  const on = `on ${evidence.commit.slice(0, 7)}`;
  const failed = (label: string, what: string): Omit<BranchVerdict, "notes"> => ({
    ...{ outcome: "failed", mark: "✗", label },
    sentence: `Not verified: ${what}.`,
  });
  if (run.outcome === "not_started")
    return failed("tests did not run", `\`${run.command}\` did not run ${on}`);
  if (!hasNoNewFailure(run))
    return failed(
      "tests failed",
      `\`${run.command}\` failed ${on}${run.counts ? ` (${describeCounts(run)})` : ""}`,
    );
  if (failures.length > 0) {
    const names = failures.map(({ check }) => check).join(" and ");
    return failed(`${names} failed`, `the ${names} ${failures.length > 1 ? "checks" : "check"} failed ${on}`);
  }
  if (findings.length > 0) {
    const label = plural(findings.length, "finding");
    const sentence = `Needs a look: no test newly fails ${on}, but there ${findings.length > 1 ? "are" : "is"} ${label}.`;
    return { outcome: "findings", mark: "!", label, sentence };
  }
  const { mark, label, sentence } = describeVerification(verification);
  const outcome = verification?.kind === "server" ? "verified" : "no_new_failures";
  return { outcome, mark, label, sentence: sentence.replace("Verified by the server", "Verified") };
}

function notesOn(evidence: BranchEvidence, run: TestRun): Remark[] {
  const { base, baseline, checks, commit, failures } = evidence;
  if (!hasNoNewFailure(run))
    return baseline
      ? [{ tone: baseline.status === "passing" ? "fact" : "caution", text: describeBaseline(baseline) }]
      : [];
  if (failures.length === 0 && commit !== base.commit) {
    const none = { findings: [], conflicts: [], recheck: null, review: null };
    return describeVerdict({ ...evidence, ...none, verification: verificationBy(run) }).notes;
  }
  const others = checks.filter(({ status }) => status !== "failed");
  return [
    { tone: "fact", text: `Tests: ${describeCounts(run)}.` },
    ...remarksOnChecks(others, run.outcome === "passed"),
  ];
}
