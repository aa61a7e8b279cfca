import { join } from "node:path";
import { limitsFor } from "@shonin/core/project/units";
import type { Asked } from "@shonin/core/task/checks";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Services } from "../../services.ts";
import { newId } from "../../store/ids.ts";
import type { Bench } from "../bench.ts";
import { environmentOf } from "../environment.ts";
import { noOutput, openSite } from "../site.ts";
import { type Tested, testCommit } from "../test-run.ts";

export type CheckContext = {
  services: Services;
  bench: Bench;
  task: TaskRecord;
  asked: Asked;
  /** Aborts when the task no longer wants the check, or the worker stops. */
  signal: AbortSignal;
};

/** Tests `commit` in a folder that is made for this one run. With `onWanted`, it gives way to any other run. */
export async function testApart(
  { services, bench, task, signal }: CheckContext,
  commit: string,
  onWanted?: () => void,
): Promise<Tested> {
  const { test, testConcurrency } = task.settings;
  if (test === false) throw new Error("There is no test command.");
  const root = join(bench.checkFolders, newId());
  const site = await openSite(services, bench, {
    task,
    root,
    output: noOutput,
    signal,
    ...(await environmentOf(services, task)),
  });

  const slot = await bench.testSlots.take(site.mirror.path, testConcurrency, { signal, onWanted });
  const returnMemory = await bench.admission
    .admit(limitsFor(task.settings, "test").memoryBytes, signal)
    .catch((error: unknown) => {
      slot.release();
      throw error;
    });
  try {
    return await testCommit(site, commit, test, slot.number);
  } finally {
    returnMemory();
    slot.release();
    await site.workspace.remove();
  }
}
