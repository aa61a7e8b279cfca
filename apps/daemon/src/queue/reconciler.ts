import { type Delay, Refusal } from "@shonin/core/task/commands";
import { type Repeating, repeat } from "../repeat.ts";
import type { Runtime } from "../runtime.ts";
import { applyCommand } from "../store/commands.ts";
import { endLease, type JobRow, listJobs } from "../store/jobs.ts";
import { ableTo, type KnownWorker, listWorkers } from "../store/workers.ts";

export type LocalWorker = { id: string; holds(lease: string): boolean };

/** Takes jobs from workers that are gone or cannot run them, and has each task say why its job has not started. */
export function startReconciler(runtime: Runtime, local: LocalWorker | null): Repeating {
  const { db, dispatcher, timing, log } = runtime;
  // Counted in passes, not in time. After a sleep or an outage every heartbeat is old, and none is to blame.
  const passesToTrust = Math.ceil(timing.workerDeadMs / timing.reconcileMs);
  let passesInRow = 0;

  async function reconcile(): Promise<void> {
    // Jobs first: a worker that they name has then had its first heartbeat.
    const [leased, due] = await Promise.all([listJobs(db, "leased"), listJobs(db, "due")]);
    const known = leased.length + due.length > 0 ? await listWorkers(db, timing.workerDeadMs) : [];
    const isGone = (worker: string): boolean => {
      const state = known.find(({ id }) => id === worker)?.state ?? "stopped";
      return (
        state === "stopped" || (state === "lost" && passesInRow >= passesToTrust && worker !== local?.id)
      );
    };
    const mustLeave = (worker: string, repo: string): boolean => {
      const { state, facts } = known.find(({ id }) => id === worker) ?? {};
      const isOutdone = facts?.lacks?.includes(repo) === true && ableTo(known, repo).length > 0;
      return isGone(worker) || state === "draining" || isOutdone;
    };
    const move = ({ taskId }: JobRow, from: string): Promise<void> =>
      unlessRefused(dispatcher.dispatch(taskId, { type: "move", from }));

    for (const job of leased) {
      const { id, taskId, kind, ticket, lease, worker, losses } = job;
      if (lease === null || worker === null || (worker === local?.id ? local.holds(lease) : !isGone(worker)))
        continue;
      const lose = { type: "lose", job: { kind, ticket }, isAgain: losses > 0 } as const;
      await unlessRefused(
        dispatcher.dispatch(taskId, lose, (tx, after) => endLease(tx, { id, taskId, lease }, after, true)),
      );
      if (job.affinity === worker && isGone(worker)) await move(job, worker);
    }
    for (const job of due) {
      const { taskId, kind, ticket, affinity } = job;
      if (affinity !== null && mustLeave(affinity, job.repo)) await move(job, affinity);
      const cause = causeOfDelay(job, known);
      if (cause)
        await unlessRefused(
          applyCommand(db, taskId, { type: "explain_delay", job: { kind, ticket }, for: cause }),
        );
    }
    await dispatcher.advanceChains();
    passesInRow += 1;
  }

  /** Null if the task says enough already. */
  function causeOfDelay({ delay, queuedAt }: JobRow, known: KnownWorker[]): Delay["for"] | null {
    const hasWorker = known.some(({ id, state }) => state === "working" || id === local?.id);
    if (!hasWorker) return delay === null || delay === "worker" ? null : "worker";
    const isLate = delay === "unexplained" && Date.now() - queuedAt.getTime() > timing.reconcileMs;
    return isLate || delay === "worker" ? "turn" : null;
  }

  return repeat(timing.reconcileMs, reconcile, (err) => {
    passesInRow = 0;
    log.warn({ err }, "The jobs could not be reconciled");
  });
}

/** A refusal means that the task moved on by itself between the read and the write. */
async function unlessRefused(command: Promise<unknown>): Promise<void> {
  await command.catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
}
