import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Backend } from "@shonin/core/run/result";
import { Refusal } from "@shonin/core/task/commands";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { createRunner } from "@shonin/host/run/runner";
import { type StepJob, stepQueue } from "../queue/dispatcher.ts";
import type { LocalWorker } from "../queue/reconciler.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { newId } from "../store/ids.ts";
import { tasksById } from "../store/tasks.ts";
import { recordHeartbeat } from "../store/workers.ts";
import { createLease, type Lease } from "./lease.ts";
import { runStep } from "./run-step.ts";
import { createSlots } from "./slots.ts";
import { sweepFolders } from "./sweep.ts";

export type Worker = LocalWorker & { backend: Backend; stop(): Promise<void> };

const sweepEveryMs = 60_000;

export async function startWorker(services: Services, concurrency: number): Promise<Worker> {
  const { home, db, news, dispatcher, timing, log } = services;
  const id = await workerId(home);
  const {
    run,
    containment: { backend },
    reapStale,
  } = await createRunner({ ledger: join(home, "runs") });
  const reaped = await reapStale();
  if (reaped > 0) log.info({ reaped }, "Ended processes that a crash had left");

  const folders = join(home, "tasks");
  const [folderSlots, testSlots] = [createSlots(), createSlots()];
  const leases = new Map<string, Lease>();
  const claimed = new Set<string>();
  let isStopping = false;

  async function takeJob({ taskId, ticket }: StepJob): Promise<void> {
    // A step that lost its lease may still be stopping its processes in the task's folders.
    const folder = await folderSlots.take(taskId, 1);
    const lease = createLease(ticket, log);
    leases.set(taskId, lease);
    try {
      if (isStopping) return;
      const task = await dispatcher.dispatch(taskId, { type: "claim", ticket, worker: id });
      if (!task.machine.lease) return;
      claimed.add(taskId);
      await runStep(services, { root: join(folders, taskId), run, testSlots }, task, lease);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      leases.delete(taskId);
      claimed.delete(taskId);
      folder.release();
    }
  }

  /** A cancel, or another process taking a step back, reaches a running step here. */
  async function abortLostLeases(taskIds: string[]): Promise<void> {
    const held = new Map(
      taskIds.filter((taskId) => claimed.has(taskId)).map((taskId) => [taskId, leases.get(taskId)]),
    );
    if (held.size === 0) return;
    for (const task of await tasksById(db, [...held.keys()])) {
      const lease = held.get(task.id);
      if (task.machine.lease?.token !== lease?.token) lease?.abort();
    }
  }

  const warn = (message: string) => (err: unknown) => log.warn({ err }, message);
  const unsubscribe = news.subscribe((item) => {
    if (item?.kind === "output") return;
    abortLostLeases(item ? [item.taskId] : [...claimed]).catch(warn("Leases could not be checked"));
  });
  const beat = (): Promise<void> => recordHeartbeat(db, id).then(() => abortLostLeases([...claimed]));
  const timers = [
    repeat(timing.heartbeatMs, beat, warn("The heartbeat could not be stored")),
    repeat(
      sweepEveryMs,
      () => sweepFolders(services, folders, folderSlots),
      warn("Old folders could not be removed"),
    ),
  ];
  const jobs = stepQueue(services.queues).work(takeJob, { concurrency });

  return {
    id,
    backend,
    isRunning: (taskId, token) => leases.get(taskId)?.token === token,
    async stop() {
      isStopping = true;
      for (const lease of leases.values()) lease.abort();
      await jobs.close();
      unsubscribe();
      await Promise.all(timers.map((timer) => timer.stop()));
    },
  };
}

/** The same after a restart, so that the worker knows at once which steps died with it. */
async function workerId(home: string): Promise<string> {
  const path = join(home, "worker-id");
  const saved = (await readFile(path, "utf8").catch(() => "")).trim();
  if (saved) return saved;
  const id = `${hostname()}-${newId()}`;
  await writeFileAtomic(path, `${id}\n`);
  return id;
}
