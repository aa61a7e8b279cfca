import { join } from "node:path";
import type { Audit, AuditRun, Proof } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { limitsFor } from "@shonin/core/project/units";
import { diagnose } from "@shonin/core/run/diagnose";
import type { Audited } from "@shonin/core/task/commands";
import { concludeProof, editedSettings } from "@shonin/core/verification/conclusions";
import {
  findVanishing,
  findWeakening,
  holdoutFailed,
  type Observed,
  type PutBackRun,
} from "@shonin/core/verification/findings";
import { withBaseTests } from "../git/audit-trees.ts";
import type { StepContext } from "./context.ts";
import { moveTo, noOutput, type Site } from "./site.ts";
import { testCommit } from "./test-run.ts";

const settingsFile = "shonin.toml";

/** Looks at what a passing run was bought with. It costs a run if protected files changed, and one for a holdout. */
export async function audit(context: StepContext, own: Observed, slot: number): Promise<Audited> {
  const { commit } = own.run;
  const [baseline, edited, putBack] = await Promise.all([
    context.readBaselineReport(),
    readEditedSettings(context, commit),
    runBaseTests(context, own.run, slot),
  ]);
  const holdout = await runHoldout(context, commit, slot);

  const weakening = putBack && findWeakening(putBack);
  const findings = [
    weakening,
    baseline && findVanishing(baseline, own, putBack),
    holdout && holdout.outcome !== "passed" ? holdoutFailed(holdout) : null,
  ];
  const runs: (AuditRun | null)[] = [
    putBack && { ...putBack.run, purpose: "base_tests" },
    holdout && { ...holdout, purpose: "holdout" },
  ];
  return {
    audit: {
      commit,
      testEdits: weakening ? "needed" : judgeEdits(putBack),
      comparedWithBaseline: baseline !== null,
      holdout: holdout ? (holdout.outcome === "passed" ? "passed" : "failed") : "none",
      editedSettings: edited,
    },
    runs: runs.filter((run) => run !== null),
    findings: findings.filter((finding) => finding !== null),
    proof: proofSoFar(context, putBack),
  };
}

async function runBaseTests(
  context: StepContext,
  { commit, command }: TestRun,
  slot: number,
): Promise<PutBackRun | null> {
  const { task, mirror, output, redactor } = context;
  const putBack = await withBaseTests(mirror.path, {
    base: task.base.commit,
    commit,
    settings: task.settings,
  });
  if (!putBack) return null;
  await output.emit({
    type: "notice",
    text: "Tests changed, so the audit runs the base's tests on this commit.",
  });
  const emit: Site["output"]["emit"] = (event) =>
    output.emit(event.type === "command_started" ? { ...event, folder: "scratch" } : event);
  const site = { ...moveTo(context, join(context.root, "scratch")), output: { emit } };
  const { run, report } = await testCommit(site, putBack.commit, command, slot);
  const hunks = putBack.hunks.map(({ path, patch }) => ({ path, patch: redactor.redact(patch) }));
  return { run, report, reach: putBack.reach, hunks };
}

/** It has a folder to itself, so that nothing it leaves behind turns up in a run that an agent is shown. */
async function runHoldout(context: StepContext, commit: string, slot: number): Promise<TestRun | null> {
  const command = await context.readHoldout();
  if (command === false) return null;
  await context.output.emit({ type: "notice", text: "Running the held-out check." });
  const site = { ...moveTo(context, join(context.root, "holdout")), output: noOutput };
  const { run, last } = await testCommit(site, commit, command, slot);
  const summary =
    last.phase === "test" ? diagnose("It", last, limitsFor(site.task.settings, "test")) : run.summary;
  return { ...run, command: "(held out)", summary, counts: null, failedTests: [] };
}

async function readEditedSettings({ task, mirror }: StepContext, commit: string): Promise<string[]> {
  const [before, after] = await Promise.all(
    [task.base.commit, commit].map((each) => mirror.readFiles(each, [settingsFile])),
  );
  return editedSettings(before?.[settingsFile] ?? "", after?.[settingsFile] ?? "");
}

function judgeEdits(putBack: PutBackRun | null): Audit["testEdits"] {
  return putBack?.run.outcome === "passed" ? "harmless" : "none";
}

/** With no test changed, the commit's tests on the base's source are the baseline. */
function proofSoFar({ task: { baseline } }: StepContext, putBack: PutBackRun | null): Proof {
  return baseline && !putBack
    ? concludeProof(baseline.status, baseline.run)
    : { status: "pending", failed: null };
}
