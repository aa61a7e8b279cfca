import { type Command, Refusal } from "@shonin/core/task/commands";
import { nextStep } from "@shonin/core/task/next-step";
import type { Repeating } from "../repeat.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { dueTasks, leasedTasks } from "../store/tasks.ts";
import { listWorkers } from "../store/workers.ts";

export type LocalWorker = { id: string; isRunning(taskId: string, token: number): boolean };

/** Makes the queue agree with the database: takes tasks from workers that are gone, and adds the jobs that are missing. */
export function startReconciler(services: Services, local: LocalWorker | null): Repeating {
  const { db, dispatcher, timing, log } = services;
  // Counted in passes, not in time. After a sleep or an outage every heartbeat is old, and none is to blame.
  const passesToTrust = Math.ceil(timing.workerDeadMs / timing.reconcileMs);
  let passesInRow = 0;

  /** A refusal means that the task moved on by itself between the read and the write. */
  const send = (taskId: string, command: Command): Promise<unknown> =>
    dispatcher.dispatch(taskId, command).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });

  async function reconcile(): Promise<void> {
    // Tasks first: a worker that they name has then had its first heartbeat.
    const [leased, due] = await Promise.all([leasedTasks(db), dueTasks(db)]);
    const known = leased.length + due.length > 0 ? await listWorkers(db, timing.workerDeadMs) : [];
    const stateOf = (worker: string): string => known.find(({ id }) => id === worker)?.state ?? "stopped";
    const isGone = (worker: string): boolean =>
      stateOf(worker) === "stopped" ||
      (stateOf(worker) === "lost" && passesInRow >= passesToTrust && worker !== local?.id);

    for (const { id, machine } of leased) {
      if (!machine.lease) continue;
      const { token, worker } = machine.lease;
      if (worker === local?.id ? !local.isRunning(id, token) : isGone(worker))
        await send(id, { type: "lose", token });
      if (isGone(worker)) await send(id, { type: "move", from: worker });
    }
    for (const task of due) {
      const { worker } = task.machine;
      const mustMove =
        worker !== null && nextStep(task) && (isGone(worker) || stateOf(worker) === "draining");
      await (mustMove ? send(task.id, { type: "move", from: worker }) : dispatcher.enqueue(task));
    }
    await dispatcher.advanceChains();
    passesInRow += 1;
  }

  return repeat(timing.reconcileMs, reconcile, (err) => {
    passesInRow = 0;
    log.warn({ err }, "The queue could not be reconciled");
  });
}
