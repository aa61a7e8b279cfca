import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { availableParallelism, homedir, hostname } from "node:os";
import { join } from "node:path";
import type { Containment } from "@shonin/core/run/containment";
import { inheritedVariables } from "@shonin/core/run/environment";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { version } from "../../../../package.json";
import { jobQueue } from "../queue/dispatcher.ts";
import type { LocalWorker } from "../queue/reconciler.ts";
import { repeat } from "../repeat.ts";
import type { Runtime } from "../runtime.ts";
import { newId } from "../store/ids.ts";
import { ableTo, forgetOldWorkers, type Heartbeat, listWorkers, recordHeartbeat } from "../store/workers.ts";
import { placesOn, readWorkerId, unhideFolders } from "../worker-disk.ts";
import { type HostOptions, openHost } from "../workspace/host.ts";
import { runJob } from "./run-job.ts";
import { createScheduler, type SchedulerOptions } from "./scheduler.ts";
import { sweepDisk } from "./sweep.ts";

export type Worker = LocalWorker & {
  containment: Containment;
  /** Takes no more jobs, and resolves once the steps that are running have ended by themselves. */
  drain(): Promise<void>;
  /** Stops the running jobs, and queues them again. */
  stop(): Promise<void>;
};

export type WorkerOptions = Pick<HostOptions, "cli" | "stepUser"> &
  Partial<Pick<SchedulerOptions, "concurrency" | "memoryBytes">>;

const sweepEveryMs = 60_000;

export async function startWorker(runtime: Runtime, options: WorkerOptions): Promise<Worker> {
  const { db, dispatcher, notifications, queues, timing, log, home, disk, env } = runtime;
  const { concurrency = Math.max(4, availableParallelism()), memoryBytes, cli, stepUser } = options;
  if (!stepUser) await unhideFolders(disk, env.HOME || homedir());
  const [id, { host, reaped }] = await Promise.all([
    workerId(disk),
    openHost({ home, disk, env, cli, stepUser }),
  ]);
  const { containment } = host.runner;
  log.info({ ...containment, reaped }, "Containment");

  const { backend, isIsolated } = containment;
  const facts: Heartbeat["facts"] = {
    host: hostname(),
    version,
    concurrency,
    backend,
    isIsolated,
    agent: null,
  };
  let state: Heartbeat["state"] = "working";

  /** It also touches a file, for a health check that has no port to ask. */
  async function heartbeat(): Promise<void> {
    // A slow agent CLI must not make the worker look dead, so its answer goes with a later beat.
    if (runtime.databaseKind === "postgres" && state === "working") {
      const identity = runtime.agents.open("claude").identify(inheritedVariables(env));
      identity.then((agent) => Object.assign(facts, { agent })).catch(() => {});
    }
    facts.lacks = facts.lacks?.filter(isMissing);
    await recordHeartbeat(db, { id, state, facts });
    await writeFile(join(disk, "heartbeat"), state).catch(() => {});
  }

  function isMissing(repo: string): boolean {
    const { localFolder } = runtime.repositories.mirrorOf({ repo });
    return localFolder !== null && !existsSync(localFolder);
  }

  /** If no worker has the path, this one takes the job, which then parks its task and says so. */
  async function leaves(repo: string): Promise<boolean> {
    if (!isMissing(repo)) return false;
    if (!facts.lacks?.includes(repo)) {
      facts.lacks = [...(facts.lacks ?? []), repo];
      await heartbeat();
    }
    return ableTo(await listWorkers(db, timing.workerDeadMs), repo).length > 0;
  }

  await Promise.all([heartbeat(), forgetOldWorkers(db)]);
  const scheduler = createScheduler(runtime, {
    ...{ worker: id, concurrency, memoryBytes, leaves },
    run: (claimed) => runJob(runtime, host, claimed),
  });

  /** Runs the job if its turn has come and there is room here. Otherwise the other workers hear of it. */
  async function takeOrPassOn(job: { id: string }): Promise<void> {
    await scheduler.fill();
    if (scheduler.runs(job.id) || runtime.databaseKind === "embedded") return;
    for (const other of await listWorkers(db, timing.workerDeadMs))
      if (other.id !== id && other.state === "working") await jobQueue(queues, other.id).add(job.id, job);
  }

  async function beat(): Promise<void> {
    await heartbeat();
    await scheduler.abortStale();
    void scheduler.fill();
  }

  const warn = (message: string) => (err: unknown) => log.warn({ err }, message);
  dispatcher.offerDirectly(id, () => void scheduler.fill());
  const unsubscribe = notifications.subscribe((item) => {
    if (item?.kind !== "output")
      scheduler.abortStale(item?.taskId).catch(warn("Leases could not be checked"));
  });
  const timers = [
    repeat(timing.heartbeatMs, beat, warn("The heartbeat could not be stored")),
    repeat(sweepEveryMs, () => sweepDisk(runtime, host), warn("Old folders could not be removed")),
  ];
  const consumers = [
    jobQueue(queues, id).work(scheduler.fill, { concurrency: 1 }),
    jobQueue(queues, null).work(takeOrPassOn, { concurrency: 1 }),
  ];

  async function drain(abort: "side_jobs" | "all"): Promise<void> {
    state = "draining";
    await Promise.all([
      scheduler.drain(abort),
      ...consumers.map((each) => each.close()),
      heartbeat().catch(() => {}),
    ]);
  }

  return {
    id,
    containment,
    holds: scheduler.holds,
    drain: () => drain("side_jobs"),
    async stop() {
      await drain("all");
      unsubscribe();
      await Promise.all(timers.map((timer) => timer.stop()));
      state = "stopped";
      await heartbeat().catch(warn("The worker could not sign off"));
    },
  };
}

/** The same after a restart, so that the worker knows at once which jobs died with it. */
async function workerId(disk: string): Promise<string> {
  const saved = await readWorkerId(disk);
  if (saved) return saved;
  const id = `${hostname()}-${newId()}`;
  await writeFileAtomic(placesOn(disk).idFile, `${id}\n`);
  return id;
}
