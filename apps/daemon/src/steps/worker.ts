import { availableParallelism } from "node:os";
import type { Containment } from "@shonin/core/run/containment";
import { stepQueue } from "../queue/dispatcher.ts";
import type { LocalWorker } from "../queue/reconciler.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { forgetOldWorkers, type Heartbeat } from "../store/workers.ts";
import { type BenchOptions, openBench } from "./bench.ts";
import { startCheckWorker } from "./checks/worker.ts";
import { createHeartbeat } from "./heartbeat.ts";
import { createLeases } from "./leases.ts";
import { createScheduler } from "./scheduler.ts";
import { sweepFolders } from "./sweep.ts";

export type Worker = LocalWorker & {
  containment: Containment;
  /** Takes no more steps, and resolves once those that are running have ended by themselves. */
  drain(): Promise<void>;
  /** Stops the running steps, and queues them again. */
  stop(): Promise<void>;
};

export type WorkerOptions = BenchOptions & {
  /** Steps at once. */
  concurrency?: number;
};

const sweepEveryMs = 60_000;

export async function startWorker(services: Services, options: WorkerOptions): Promise<Worker> {
  const { db, dispatcher, news, queues, timing, log } = services;
  const { concurrency = Math.max(4, availableParallelism()) } = options;
  const bench = await openBench(services, options);
  const { id } = bench;
  const heartbeat = createHeartbeat(services, bench, concurrency);
  let state: Heartbeat["state"] = "working";
  await Promise.all([heartbeat(state), forgetOldWorkers(db)]);

  const leases = createLeases(db, log);
  const scheduler = createScheduler(services, bench, leases, concurrency);
  dispatcher.wakeDirectly(id, () => void scheduler.fill());
  const checks = startCheckWorker(services, bench, () => void scheduler.fill());
  const warn = (message: string) => (err: unknown) => log.warn({ err }, message);
  const abortStale = async (taskId?: string): Promise<void> =>
    void (await Promise.all([leases.abortLost(taskId), checks.abortUnwanted(taskId)]));
  const unsubscribe = news.subscribe((item) => {
    if (item?.kind !== "output") abortStale(item?.taskId).catch(warn("Leases could not be checked"));
  });

  async function beat(): Promise<void> {
    await heartbeat(state);
    await abortStale();
    void scheduler.fill();
  }

  let passedOn = 0;
  /** A full worker hands the job on to the others, and takes no more of theirs until it has room. */
  async function takeSharedJob(): Promise<void> {
    if ((await scheduler.fill()) === "idle") return;
    const room = scheduler.untilRoom();
    // The job in hand may be the one that this worker passed on last, and its id is then taken.
    await stepQueue(queues, null).add(`${id}-${passedOn++ % 2}`, {});
    await room;
  }

  const timers = [
    repeat(timing.heartbeatMs, beat, warn("The heartbeat could not be stored")),
    repeat(sweepEveryMs, () => sweepFolders(services, bench), warn("Old folders could not be removed")),
  ];
  const jobs = [
    stepQueue(queues, id).work(async () => void scheduler.fill(), { concurrency: 1 }),
    stepQueue(queues, null).work(takeSharedJob, { concurrency: 1 }),
  ];

  async function drain(): Promise<void> {
    state = "draining";
    const stopping = [scheduler.drain(), checks.stop(), ...jobs.map((each) => each.close())];
    await Promise.all([...stopping, heartbeat(state).catch(() => {})]);
  }

  return {
    id,
    containment: bench.runner.containment,
    isRunning: leases.isOpen,
    drain,
    async stop() {
      const drained = drain();
      leases.abortAll();
      await drained;
      unsubscribe();
      await Promise.all(timers.map((timer) => timer.stop()));
      await heartbeat("stopped").catch(warn("The worker could not sign off"));
    },
  };
}
