import type { CheckRun } from "@shonin/core/api/checks";
import type { Audit, AuditRun, Baseline, Finding, Proof } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import type { Audited } from "@shonin/core/task/commands";
import { concludeProof, editedSettings } from "@shonin/core/verification/conclusions";
import { describeRun } from "@shonin/core/verification/excerpt";
import {
  couldNotRun,
  findHoldoutFailure,
  findNoTests,
  findSecrets,
  findVanishing,
  findWeakening,
  type Observed,
  type PutBackRun,
} from "@shonin/core/verification/findings";
import { hasNoNewFailure, withoutEach } from "@shonin/core/verification/known-failures";
import type { TestReport } from "@shonin/core/verification/reports/report";
import { settingsFile } from "../commit-settings.ts";
import { withBaseTests } from "../git/audit-trees.ts";
import { filesWithSecrets } from "../git/secrets.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { findFittedSource } from "./fitted.ts";
import { inScratch } from "./named.ts";
import { findSuppressions } from "./suppressions.ts";
import { excuseKnownFailures, testCommit } from "./tests.ts";
import { findWeakenedChecks } from "./weakened.ts";

/** What a commit is held against, besides its own tests. */
export type Standards = {
  baseline: Baseline | null;
  /** The baseline's tests by name. */
  baselineReport: TestReport | null;
  holdout: string | false;
};

const causeBytes = 2048;

/** Set where the run never got as far as its tests, for a cause that says nothing about them. */
type Unable = { unable: string | null };

/** Looks at what a passing run was bought with. It costs a run if protected files changed, one for suspect lines, and one for a holdout. */
export async function audit(
  sandbox: Sandbox,
  own: Observed & { checks: CheckRun[] },
  standards: Standards,
): Promise<Audited> {
  const { commit } = own.run;
  const baseline = standards.baselineReport;
  const [leaks, suppressions, edited, putBack] = await Promise.all([
    findLeaks(sandbox, commit),
    findSuppressions(sandbox, commit),
    readEditedSettings(sandbox, commit),
    runBaseTests(sandbox, commit, standards),
  ]);
  const ofChecks = await findWeakenedChecks(sandbox, commit, own.checks);
  const fitting = await findFittedSource(sandbox, commit, standards);
  const holdout = await runHoldout(sandbox, commit, standards.holdout);

  const ofEdits =
    putBack &&
    (putBack.unable
      ? couldNotRun("the base's tests on this commit", putBack.unable)
      : findWeakening(putBack, baseline, sandbox.settings.knownFailures));
  const ofHoldout =
    holdout &&
    (holdout.unable ? couldNotRun("the held-out check", holdout.unable) : findHoldoutFailure(holdout.run));
  const vanishing = baseline && findVanishing(baseline, own, putBack);
  const runs: (AuditRun | null)[] = [
    putBack && { ...putBack.run, purpose: "base_tests" },
    fitting.run && { ...fitting.run, purpose: "without_suspects" },
    holdout && { ...holdout.run, purpose: "holdout" },
  ];
  return {
    audit: {
      commit,
      testEdits: judgeEdits(putBack, ofEdits !== null),
      comparedWithBaseline: baseline !== null,
      holdout: judgeHoldout(holdout),
      editedSettings: edited,
      suppressions,
      unparsed: fitting.unparsed,
    },
    runs: runs.filter((run) => run !== null),
    findings: [
      ...leaks,
      ofEdits,
      vanishing ?? findNoTests(own),
      fitting.finding,
      ...ofChecks,
      ofHoldout,
    ].filter((finding) => finding !== null),
    proof: proofSoFar(standards, own, putBack),
  };
}

/** Every way to a push leads through the tests or the self-check, and both ask this. */
export async function findLeaks({ base, mirror, redactor }: Sandbox, commit: string): Promise<Finding[]> {
  const range = { gitDir: mirror.path, base: base.commit, commit };
  const finding = findSecrets((await filesWithSecrets(range, redactor)).map(redactor.redact));
  return finding ? [finding] : [];
}

async function runBaseTests(
  sandbox: Sandbox,
  commit: string,
  { baseline }: Standards,
): Promise<(PutBackRun & Unable) | null> {
  const { base, mirror, settings, redactor } = sandbox;
  const putBack = await withBaseTests(mirror.path, { base: base.commit, commit, settings });
  if (!putBack) return null;
  await sandbox.emit({
    type: "notice",
    text: "Tests changed, so the audit runs the base's tests on this commit.",
  });
  const tested = await testCommit(inScratch(sandbox), putBack.commit);
  const { run, report, last } = excuseKnownFailures({ settings, baseline }, tested);
  const hunks = putBack.hunks.map(({ path, patch }) => ({ path, patch: redactor.redact(patch) }));
  // A test program that is missing is no such cause: the commit may have removed it.
  const unable = last.phase === "setup" ? describeRun(last, causeBytes) : null;
  return { run, report, reach: putBack.reach, hunks, unable };
}

async function runHoldout(
  sandbox: Sandbox,
  commit: string,
  command: string | false,
): Promise<({ run: TestRun } & Unable) | null> {
  if (command === false) return null;
  await sandbox.emit({ type: "notice", text: "Running the held-out check." });
  const { run, last } = await testCommit({ ...sandbox, emit: async () => {} }, commit, { command });
  const summary =
    last.phase === "test" ? last.summary.replace("The tests", "It").replace(" were ", " was ") : run.summary;
  const cause = last.phase === "test" ? summary : describeRun(last, causeBytes);
  return {
    run: { ...run, command: "(held out)", summary, counts: null, failedTests: [] },
    unable: run.outcome === "not_started" ? cause : null,
  };
}

async function readEditedSettings({ base, mirror }: Sandbox, commit: string): Promise<string[]> {
  const [before, after] = await Promise.all(
    [base.commit, commit].map((each) => mirror.readFiles(each, [settingsFile])),
  );
  return editedSettings(before?.[settingsFile] ?? "", after?.[settingsFile] ?? "");
}

function judgeEdits(putBack: (PutBackRun & Unable) | null, hasFinding: boolean): Audit["testEdits"] {
  if (putBack?.unable) return "unknown";
  if (hasFinding) return "needed";
  return putBack && hasNoNewFailure(putBack.run) ? "harmless" : "none";
}

function judgeHoldout(holdout: ({ run: TestRun } & Unable) | null): Audit["holdout"] {
  if (holdout === null) return "none";
  if (holdout.unable) return "unable";
  return holdout.run.outcome === "passed" ? "passed" : "failed";
}

/** With no test changed, the commit's tests on the base's source are the baseline. */
function proofSoFar(
  { baseline, baselineReport }: Standards,
  own: Observed,
  putBack: PutBackRun | null,
): Proof {
  if (!baseline || putBack) return { status: "pending", failed: null };
  const lacked = baselineReport?.ran ? withoutEach(own.report?.ran ?? [], baselineReport.ran) : [];
  return concludeProof(baseline.status, baseline.run, own.run, lacked);
}
