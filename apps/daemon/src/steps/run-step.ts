import { join } from "node:path";
import { limitsFor } from "@shonin/core/project/units";
import type { Report, StepResult } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Step } from "@shonin/core/task/states";
import { openAgent } from "../accounts/agent.ts";
import { maskedError } from "../logger.ts";
import type { Services } from "../services.ts";
import { readArtifact, saveArtifact } from "../store/artifacts.ts";
import { appendOutput, type Tried } from "../store/log.ts";
import { findProject } from "../store/projects.ts";
import { saveBundle } from "../store/snapshots.ts";
import type { Bench } from "./bench.ts";
import { readBaselineReport } from "./checks/baseline.ts";
import type { StepContext } from "./context.ts";
import { deliver } from "./deliver.ts";
import { environmentOf } from "./environment.ts";
import { implement, selfCheck } from "./implement.ts";
import type { Lease } from "./lease.ts";
import { createOutputLog } from "./output-log.ts";
import { plan } from "./plan.ts";
import { openSite } from "./site.ts";
import { verify } from "./verify.ts";

const steps: Record<Step, (context: StepContext) => Promise<StepResult>> = {
  plan,
  implement,
  verify,
  self_check: selfCheck,
  deliver,
};

/** Runs a claimed step, and reports its one result. Throws a `Refusal` if the lease went meanwhile. */
export async function runStep(
  services: Services,
  bench: Bench,
  claimed: TaskRecord,
  lease: Lease,
): Promise<void> {
  const { db, dispatcher, log } = services;
  const { token, signal, read, write } = lease;
  let task = claimed;
  const root = join(bench.folders, task.id);
  const { env, redactor } = await write(() => environmentOf(services, task, root));
  const store = (lines: string[]): Promise<void> => {
    const tried: Tried = {};
    return write(() => appendOutput(db, task.id, token, lines, tried)).catch(() => {});
  };
  const output = createOutputLog(store, redactor);

  async function report(said: Report): Promise<void> {
    await output.flush();
    task = await write(() => dispatcher.dispatch(task.id, { ...said, token }));
  }

  async function attempt(): Promise<StepResult> {
    const { tools, testSlots } = bench;
    return steps[task.machine.step]({
      ...(await read(() => openSite(services, bench, { task, root, env, redactor, output, signal }))),
      get task() {
        return task;
      },
      tools,
      testSlots,
      agent: await read(() => openAgent(services, task.settings)),
      report,
      admit: () => bench.admission.admit(limitsFor(task.settings, "test").memoryBytes, signal),
      saveBundle: (commit, bundle) => write(() => saveBundle(db, task.id, commit, bundle)),
      saveArtifact: (bytes) => write(() => saveArtifact(db, task.id, bytes)),
      readArtifact: (id) => read(() => readArtifact(db, task.id, id)),
      readHoldout: () => write(async () => (await findProject(db, task.project)).settings.holdout ?? false),
      readBaselineReport: () => write(() => readBaselineReport(db, task)),
    });
  }

  const result = await attempt().catch((error: unknown): StepResult => {
    const err = maskedError(error, redactor.redact);
    if (!signal.aborted) log.error({ err, task: task.id }, "A step failed");
    return { type: "park", reason: "setup", message: err.message };
  });
  if (result.type === "park") result.message = redactor.redact(result.message);
  await output.close();
  // An abort shows up as any kind of trouble, and is none of the task's.
  await report(signal.aborted && result.type === "park" ? { type: "release" } : result);
}
