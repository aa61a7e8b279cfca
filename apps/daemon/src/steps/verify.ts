import type { TestRun } from "@shonin/core/api/task";
import { limitsFor } from "@shonin/core/project/units";
import { compareWithBase } from "@shonin/core/run/diagnose";
import type { StepResult } from "@shonin/core/task/commands";
import { failureSignature } from "@shonin/core/task/signature";
import { describeRun } from "@shonin/core/verification/excerpt";
import { testCommit } from "./check-folder.ts";
import type { StepContext } from "./context.ts";
import type { ShellRun } from "./shell.ts";
import type { Slot } from "./slots.ts";

const reportBytes = 16 * 1024;

export async function verify(context: StepContext): Promise<StepResult> {
  const { commit, settings } = context.task;
  if (commit === null || settings.test === false)
    throw new Error("There is no commit to test, or no test command.");

  const slot = await takeTestSlot(context);
  const returnMemory = await context.admit();
  try {
    const last = await testCommit(context, commit, settings.test, slot.number);
    const run = toTestRun(context, last, commit, settings.test);
    if (run.outcome === "passed") return { type: "report_tests", run, failure: null, setupProblem: null };

    const onBase =
      cannotStart(last) || isOverLimit(last) ? await tryBase(context, settings.test, slot) : null;
    const summary = [run.summary, onBase && compareWithBase(last, onBase)].filter(Boolean).join(" ");
    const signature = failureSignature(
      `${last.phase} ${last.outcome}`,
      last.outcome === "failed" ? last.output : "",
    );
    return {
      type: "report_tests",
      run: { ...run, summary },
      failure: { signature, report: describeRun({ ...last, summary }, reportBytes) },
      setupProblem:
        onBase && cannotStart(last) && cannotStart(onBase)
          ? `This fails without the agent's change too. ${describeRun(last, 2048)}`
          : null,
    };
  } finally {
    returnMemory();
    slot.release();
  }
}

async function takeTestSlot(context: StepContext): Promise<Slot> {
  const { task, mirror, testSlots, signal } = context;
  const reports: Promise<void>[] = [];
  // A report fails only once the step is aborted, and that ends the wait too.
  const onWait = (): void => void reports.push(context.report({ type: "wait_for_slot" }).catch(() => {}));
  const slot = await testSlots.take(mirror.path, task.settings.testConcurrency, { signal, onWait });
  for (const waiting of reports)
    await waiting.then(() => context.report({ type: "take_slot" })).catch(() => {});
  return slot;
}

async function tryBase(context: StepContext, test: string, slot: Slot): Promise<ShellRun> {
  await context.output.emit({
    type: "notice",
    text: "Trying the base commit, to see if the change is the cause.",
  });
  return testCommit(context, context.task.base.commit, test, slot.number);
}

function isOverLimit({ outcome }: ShellRun): boolean {
  return outcome === "out_of_memory" || outcome === "timed_out";
}

/** A broken build is ordinary work for the agent. Broken setup, or a missing program, may not be its doing. */
function cannotStart({ phase, outcome }: ShellRun): boolean {
  return phase === "setup" || outcome === "not_started";
}

function toTestRun(context: StepContext, last: ShellRun, commit: string, command: string): TestRun {
  const { outcome, exitCode, peakBytes, backend: containment, durationMs, summary } = last;
  const { isIsolated } = context.containment;
  const capBytes = limitsFor(context.task.settings, "test").memoryBytes;
  const run = {
    commit,
    command,
    outcome,
    exitCode,
    peakBytes,
    containment,
    isIsolated,
    capBytes,
    durationMs,
    summary,
  };
  if (last.phase === "test") return run;
  return { ...run, outcome: "not_started", exitCode: null, summary: `The tests did not run. ${summary}` };
}
