import { createHash } from "node:crypto";
import type { Mutant, Mutation } from "@shonin/core/api/checks";
import type { TestRun } from "@shonin/core/api/test-run";
import type { BranchEvidence } from "@shonin/core/verification/branch";
import { describeRun } from "@shonin/core/verification/excerpt";
import { offerKnownFailures } from "@shonin/core/verification/known-failures";
import { previewFindings } from "@shonin/core/verification/layout";
import { verificationBy } from "@shonin/core/verification/read";
import type { Sandbox } from "../workspace/sandbox.ts";
import { findLeaks, type Standards } from "./audit.ts";
import { explainTestFailure, reportBytes } from "./failure.ts";
import { judgeCommit } from "./judge.ts";
import { tryMutants } from "./mutation.ts";
import { previewCommit } from "./preview.ts";
import { proveChange } from "./proof.ts";
import { testCommit, toBaseline } from "./tests.ts";

export type Stage = "base" | "head" | "proof" | "preview" | "mutation";

export type BranchRequest = {
  commit: string;
  /** Takes the tests that fail on the base as known failures. */
  excusesBase: boolean;
  picturesFolder: string;
  onStage(stage: Stage): void;
  /** Called once. Only `mutation` changes after that. */
  onVerdict(evidence: BranchEvidence): void;
  onMutant(mutant: Mutant): void;
};

/** Every check that a task's jobs would run on a commit, one after the other. */
export async function judgeBranch(given: Sandbox, request: BranchRequest): Promise<BranchEvidence> {
  const standards = await runBaseline(given, request);
  const offered = request.excusesBase && offerKnownFailures({ ...given, ...standards });
  const sandbox = offered ? { ...given, settings: { ...given.settings, knownFailures: offered } } : given;
  const evidence = await reachVerdict(sandbox, request, standards);
  request.onVerdict(evidence);
  const [verified] = evidence.testRuns;
  if (!verified || evidence.mutation === null) return evidence;
  return { ...evidence, mutation: await mutate(sandbox, request, verified, standards) };
}

async function runBaseline(
  sandbox: Sandbox,
  { commit, excusesBase, onStage }: BranchRequest,
): Promise<Standards> {
  const { base, settings } = sandbox;
  const isWanted = excusesBase || (settings.baseline && commit !== base.commit);
  if (settings.test === false || !isWanted) return { baseline: null, baselineReport: null, holdout: false };
  onStage("base");
  const { baseline, report } = toBaseline(await testCommit(sandbox, base.commit));
  return { baseline, baselineReport: report, holdout: false };
}

async function reachVerdict(
  sandbox: Sandbox,
  request: BranchRequest,
  standards: Standards,
): Promise<BranchEvidence> {
  const { base, settings } = sandbox;
  const { commit, onStage } = request;
  const { baseline } = standards;
  const nothing: BranchEvidence = {
    ...{ base, commit, verification: null, findings: [], testRuns: [], checks: [], failures: [], baseline },
    ...{ audit: null, auditRuns: [], proof: null, mutation: null, preview: null },
  };
  if (settings.test === false) return { ...nothing, findings: await findLeaks(sandbox, commit) };

  onStage("head");
  const { tested, checks, failedChecks, audited } = await judgeCommit(sandbox, commit, standards);
  if (failedChecks.length > 0) {
    const names = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
    const failures = failedChecks.map((run, index) => ({
      check: names[index] ?? null,
      report: withRelativePaths(describeRun(run, reportBytes)),
    }));
    return { ...nothing, testRuns: [tested.run], checks, failures };
  }
  if (!audited) {
    const { run, report } = await explainTestFailure(sandbox, tested, baseline);
    return { ...nothing, testRuns: [run], failures: [{ check: null, report: withRelativePaths(report) }] };
  }

  const isChange = commit !== base.commit;
  const wantsProof = isChange && audited.proof.status === "pending";
  if (wantsProof) onStage("proof");
  const proven = wantsProof ? await proveChange(sandbox, tested.run) : null;
  onStage("preview");
  const save = async (bytes: Buffer): Promise<string> => createHash("sha256").update(bytes).digest("hex");
  const preview = isChange
    ? await previewCommit(sandbox, commit, { folder: request.picturesFolder, save })
    : null;
  const isGated = settings.preview !== false && settings.preview.gate === true;
  const seen = preview ? previewFindings(preview, isGated) : [];
  const isHeld = audited.findings.length > 0 || (isGated && seen.length > 0);
  return {
    ...{ ...nothing, testRuns: [tested.run], checks, audit: audited.audit, preview },
    verification: isHeld ? null : verificationBy(tested.run),
    findings: [...audited.findings, ...seen],
    auditRuns: [...audited.runs, ...(proven ? [proven.run] : [])],
    proof: isChange ? (proven?.proof ?? audited.proof) : null,
    mutation: isChange && settings.mutation ? { status: "pending", mutants: [] } : null,
  };
}

/** The reader has these files in a checkout, and not in the check folder. */
function withRelativePaths(report: string): string {
  return report.replace(/(?:file:\/\/)?(?:\/[^\s/]+){1,20}\/checks\/[0-9a-f]{16}-[\w-]+\/check\//g, "");
}

/** It only informs, so its own trouble must not cost the verdict. */
async function mutate(
  sandbox: Sandbox,
  { onStage, onMutant }: BranchRequest,
  verified: TestRun,
  { baseline }: Standards,
): Promise<Mutation> {
  onStage("mutation");
  const mutants: Mutant[] = [];
  try {
    for await (const mutant of tryMutants(sandbox, { verified, baseline, tried: [] })) {
      mutants.push(mutant);
      onMutant(mutant);
    }
    return { status: "finished", mutants };
  } catch (error) {
    sandbox.signal.throwIfAborted();
    await sandbox.emit({
      type: "notice",
      text: sandbox.redactor.redact(`The mutants were cut short. ${error}`),
    });
    return { status: "unable", mutants };
  }
}
