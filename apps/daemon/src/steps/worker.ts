import { limitsFor } from "@shonin/core/project/units";
import type { Containment } from "@shonin/core/run/containment";
import { Refusal } from "@shonin/core/task/commands";
import { agentSteps } from "@shonin/core/task/states";
import { type StepJob, stepQueue } from "../queue/dispatcher.ts";
import type { LocalWorker } from "../queue/reconciler.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { findTask } from "../store/tasks.ts";
import { recordHeartbeat } from "../store/workers.ts";
import { type BenchOptions, openBench } from "./bench.ts";
import { startCheckWorker } from "./checks/worker.ts";
import { createLeases } from "./leases.ts";
import { runStep } from "./run-step.ts";
import { sweepFolders } from "./sweep.ts";

export type Worker = LocalWorker & { containment: Containment; stop(): Promise<void> };

const sweepEveryMs = 60_000;

export async function startWorker(
  services: Services,
  options: BenchOptions & { concurrency: number },
): Promise<Worker> {
  const { db, news, dispatcher, timing, log } = services;
  const bench = await openBench(services, options);
  const { id } = bench;
  const checks = startCheckWorker(services, bench);
  const leases = createLeases(db, log);
  let isStopping = false;

  async function takeJob({ taskId, ticket }: StepJob): Promise<void> {
    const { settings, machine } = await findTask(db, taskId);
    if (machine.ticket !== ticket || machine.lease) return;
    // A step that lost its lease may still be stopping its processes in the task's folders.
    const folder = await bench.folderSlots.take(taskId, 1);
    // A test run is admitted once it has its test slot, so that waiting for one keeps nobody else out.
    const needsMemory = agentSteps.includes(machine.step);
    const returnMemory = needsMemory
      ? await bench.admission.admit(limitsFor(settings, "agent").memoryBytes)
      : null;
    const lease = leases.open(taskId, ticket);
    try {
      if (isStopping) return;
      const task = await dispatcher.dispatch(taskId, { type: "claim", ticket, worker: id });
      if (!task.machine.lease) return;
      leases.confirm(taskId);
      await runStep(services, bench, task, lease);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      leases.close(taskId);
      returnMemory?.();
      folder.release();
    }
  }

  const warn = (message: string) => (err: unknown) => log.warn({ err }, message);
  const abortStale = async (taskId?: string): Promise<void> =>
    void (await Promise.all([leases.abortLost(taskId), checks.abortUnwanted(taskId)]));
  const unsubscribe = news.subscribe((item) => {
    if (item?.kind !== "output") abortStale(item?.taskId).catch(warn("Leases could not be checked"));
  });
  const beat = (): Promise<void> => recordHeartbeat(db, id).then(() => abortStale());
  const timers = [
    repeat(timing.heartbeatMs, beat, warn("The heartbeat could not be stored")),
    repeat(sweepEveryMs, () => sweepFolders(services, bench), warn("Old folders could not be removed")),
  ];
  const jobs = stepQueue(services.queues).work(takeJob, { concurrency: options.concurrency });

  return {
    id,
    containment: bench.runner.containment,
    isRunning: leases.isOpen,
    async stop() {
      isStopping = true;
      leases.abortAll();
      await Promise.all([jobs.close(), checks.stop()]);
      unsubscribe();
      await Promise.all(timers.map((timer) => timer.stop()));
    },
  };
}
