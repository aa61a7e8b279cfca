import { compareWithBase } from "@shonin/core/run/diagnose";
import type { StepResult } from "@shonin/core/task/commands";
import { failureSignature } from "@shonin/core/task/signature";
import { describeRun } from "@shonin/core/verification/excerpt";
import { audit } from "./audit.ts";
import type { StepContext } from "./context.ts";
import { look } from "./preview/look.ts";
import type { Slot } from "./slots.ts";
import { cannotStart, isOverLimit, type Tested, testCommit } from "./test-run.ts";
import { takeTestSlot } from "./test-slot.ts";

const reportBytes = 16 * 1024;

export async function verify(context: StepContext): Promise<StepResult> {
  const { commit, settings } = context.task;
  if (commit === null || settings.test === false)
    throw new Error("There is no commit to test, or no test command.");

  const slot = await takeTestSlot(context);
  let returnMemory = (): void => {};
  try {
    returnMemory = await context.admit();
    const tested = await testCommit(context, commit, settings.test, slot.number);
    if (tested.run.outcome !== "passed") return await explainFailure(context, tested, slot);
    const audited = await audit(context, tested, slot.number);
    return { type: "report_pass", run: tested.run, audited, preview: await look(context, slot.number) };
  } finally {
    returnMemory();
    slot.release();
  }
}

async function explainFailure(context: StepContext, tested: Tested, slot: Slot): Promise<StepResult> {
  const { run, last } = tested;
  const known = context.task.baseline?.run;
  // The baseline may be older than whatever keeps a command from starting now.
  const needsBase = cannotStart(last) || (isOverLimit(last) && (!known || last.phase !== "test"));
  const fresh = needsBase ? (await tryBase(context, run.command, slot)).last : null;
  const onBase = fresh ?? known;
  const summary = [run.summary, onBase && compareWithBase(last, onBase)].filter(Boolean).join(" ");
  const report = describeRun({ ...last, summary, failedTests: run.failedTests }, reportBytes);
  const isNotTheChange = fresh && cannotStart(last) && cannotStart(fresh);
  return {
    type: "report_failure",
    run: { ...run, summary },
    failure: { signature: signatureOf(tested), report },
    setupProblem: isNotTheChange
      ? `This fails without the agent's change too. ${describeRun(last, 2048)}`
      : null,
  };
}

async function tryBase(context: StepContext, test: string, slot: Slot): Promise<Tested> {
  await context.output.emit({
    type: "notice",
    text: "Trying the base commit, to see if the change is the cause.",
  });
  return testCommit(context, context.task.base.commit, test, slot.number);
}

/** A file that does not load hides its tests, and only the output tells one cause of that from another. */
function signatureOf({ last, report }: Tested): string {
  const names = report && report.broken.length === 0 ? report.failed.join("\n") : "";
  return failureSignature(
    `${last.phase} ${last.outcome}`,
    last.outcome === "failed" ? names || last.output : "",
  );
}
