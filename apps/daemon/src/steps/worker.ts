import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { limitsFor } from "@shonin/core/project/units";
import type { Containment } from "@shonin/core/run/containment";
import { Refusal } from "@shonin/core/task/commands";
import { agentSteps } from "@shonin/core/task/states";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { type StepJob, stepQueue } from "../queue/dispatcher.ts";
import type { LocalWorker } from "../queue/reconciler.ts";
import { repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { newId } from "../store/ids.ts";
import { findTask } from "../store/tasks.ts";
import { recordHeartbeat } from "../store/workers.ts";
import { type BenchOptions, openBench } from "./bench.ts";
import { createLeases } from "./leases.ts";
import { runStep } from "./run-step.ts";
import { sweepFolders } from "./sweep.ts";

export type Worker = LocalWorker & { containment: Containment; stop(): Promise<void> };

const sweepEveryMs = 60_000;

export async function startWorker(
  services: Services,
  options: BenchOptions & { concurrency: number },
): Promise<Worker> {
  const { home, db, news, dispatcher, timing, log } = services;
  const [id, bench] = await Promise.all([workerId(home), openBench(services, options)]);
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
  const unsubscribe = news.subscribe((item) => {
    if (item?.kind !== "output") leases.abortLost(item?.taskId).catch(warn("Leases could not be checked"));
  });
  const beat = (): Promise<void> => recordHeartbeat(db, id).then(() => leases.abortLost());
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
