import { Refusal } from "@shonin/core/task/commands";
import type { Repeating } from "../repeat.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { dueTasks, leasedTasks } from "../store/tasks.ts";
import { workersSeenWithin } from "../store/workers.ts";

export type LocalWorker = { id: string; isRunning(taskId: string, token: number): boolean };

/** Makes the queue agree with the database: takes steps back from dead workers, and adds the jobs that are missing. */
export function startReconciler(services: Services, local: LocalWorker | null): Repeating {
  const { db, dispatcher, timing, log } = services;
  // Counted in passes, not in time. After a sleep or an outage every heartbeat is old, and none is to blame.
  const passesToTrust = Math.ceil(timing.workerDeadMs / timing.reconcileMs);
  let passesInRow = 0;

  async function reconcile(): Promise<void> {
    const alive = await workersSeenWithin(db, timing.workerDeadMs);
    for (const { id, machine } of await leasedTasks(db)) {
      if (!machine.lease) continue;
      const { token, worker } = machine.lease;
      const isLost =
        worker === local?.id
          ? !local.isRunning(id, token)
          : passesInRow >= passesToTrust && !alive.has(worker);
      if (isLost) await dispatcher.dispatch(id, { type: "lose", token }).catch(ignoreRefusal);
    }
    for (const task of await dueTasks(db)) await dispatcher.enqueue(task);
    passesInRow += 1;
  }

  return repeat(timing.reconcileMs, reconcile, (err) => {
    passesInRow = 0;
    log.warn({ err }, "The queue could not be reconciled");
  });
}

/** The step ended by itself between the read and the write. */
function ignoreRefusal(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}
