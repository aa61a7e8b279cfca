import { dirname, join } from "node:path";
import type { Preview } from "@shonin/core/api/preview";
import type { JobResult } from "@shonin/core/task/commands";
import { failureSignature } from "@shonin/core/task/signature";
import { describeRun } from "@shonin/core/verification/excerpt";
import type { Standards } from "../checks/audit.ts";
import { explainTestFailure, reportBytes } from "../checks/failure.ts";
import { type Judgement, judgeCommit } from "../checks/judge.ts";
import { previewCommit } from "../checks/preview.ts";
import { type Tested, toBaseline } from "../checks/tests.ts";
import { saveArtifact } from "../store/artifacts.ts";
import { findProject } from "../store/projects.ts";
import { findResult, saveResult, testRunKey } from "../store/results.ts";
import type { JobContext } from "./job.ts";

export async function verify(context: JobContext): Promise<JobResult> {
  const { task, job, runtime, persist } = context;
  const key = await persist(() => testRunKey(runtime.db, task, job.commit));
  const judged = await judgeCommit(context, job.commit, await persist(() => readStandards(context)));
  const { tested, checks, audited } = judged;
  if (judged.failedChecks.length > 0) return explainFailedChecks(judged);
  if (!audited) return explainFailure(context, tested);

  // A command that picks its tests by the change runs none on a base, so this run could not stand for that one.
  const onBase = task.baseline?.run?.counts;
  if (tested.run.outcome === "passed" && task.baseline && (!onBase || onBase.passed + onBase.failed > 0))
    await persist(() => saveResult(runtime.db, key, toBaseline(tested), task.settings));
  return { type: "report_pass", run: tested.run, checks, audited, preview: await previewSnapshot(context) };
}

/** Null if the task has no preview, or nothing to show. */
export async function previewSnapshot(context: JobContext): Promise<Preview | null> {
  const { task, runtime, workspace, persist } = context;
  if (task.commit === null || task.machine.snapshot?.isEmpty) return null;
  return previewCommit(context, task.commit, {
    folder: join(dirname(workspace.agentFolder), "shots"),
    save: (bytes) => persist(() => saveArtifact(runtime.db, task.id, bytes)),
  });
}

async function readStandards({ task, runtime: { db } }: JobContext): Promise<Standards> {
  const { baseline } = task;
  const holdout = (await findProject(db, task.project)).settings.holdout ?? false;
  if (!baseline?.run?.counts || baseline.status === "unable")
    return { baseline, baselineReport: null, holdout };
  // The names are too many to keep on every task. Once they are dropped, the counts still serve.
  const { counts, failedTests: failed } = baseline.run;
  const stored = await findResult(db, await testRunKey(db, task, task.base.commit));
  return { baseline, baselineReport: stored?.report ?? { counts, failed, broken: [], ran: null }, holdout };
}

async function explainFailure(context: JobContext, tested: Tested): Promise<JobResult> {
  const { run, report, isNotTheChange } = await explainTestFailure(context, tested, context.task.baseline);
  return {
    type: "report_failure",
    run,
    checks: [],
    failure: { signature: signatureOf(tested), report },
    setupProblem: isNotTheChange
      ? `This fails without the agent's change too. ${describeRun(tested.last, 2048)}`
      : null,
  };
}

function explainFailedChecks({ tested, checks, failedChecks }: Judgement): JobResult {
  const report = failedChecks.map((run) => describeRun(run, reportBytes / failedChecks.length)).join("\n\n");
  const signature = failureSignature("check", failedChecks.map(({ output }) => output).join("\n"));
  return {
    type: "report_failure",
    run: tested.run,
    checks,
    failure: { signature, report },
    setupProblem: null,
  };
}

/** A file that does not load hides its tests, and only the output tells one cause of that from another. */
function signatureOf({ last, report }: Tested): string {
  const names = report && report.broken.length === 0 ? report.failed.join("\n") : "";
  return failureSignature(
    `${last.phase} ${last.outcome}`,
    last.outcome === "failed" ? names || last.output : "",
  );
}
