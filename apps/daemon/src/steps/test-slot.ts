import type { StepContext } from "./context.ts";
import type { Slot } from "./slots.ts";

/** Waits for the project's turn to run its commands on this machine, and says so on the task meanwhile. */
export async function takeTestSlot(context: StepContext): Promise<Slot> {
  const { task, mirror, testSlots, signal } = context;
  const reports: Promise<void>[] = [];
  // A report fails only once the step is aborted, and that ends the wait too.
  const onWait = (): void => void reports.push(context.report({ type: "wait_for_slot" }).catch(() => {}));
  const slot = await testSlots.take(mirror.path, task.settings.testConcurrency, { signal, onWait });
  for (const waiting of reports)
    await waiting.then(() => context.report({ type: "take_slot" })).catch(() => {});
  return slot;
}
