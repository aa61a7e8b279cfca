import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { acquireLock, LockHeldError } from "@shonin/host/lock/lock";
import { version } from "../../../package.json";
import { startClearingRemoved } from "./clear-removed.ts";
import { startCollectingMirrors } from "./housekeeping.ts";
import { type Defer, startParts } from "./lifetime.ts";
import { startReconciler } from "./queue/reconciler.ts";
import { openRuntime } from "./runtime.ts";
import { startWorker, type Worker, type WorkerOptions } from "./worker/worker.ts";
import { admitStepUser } from "./workspace/step-user.ts";

export type LoneWorkerOptions = WorkerOptions & { home: string; env: NodeJS.ProcessEnv };

/** A worker with no server. All that it shares with the others is the database and the queue. */
export async function startLoneWorker(
  options: LoneWorkerOptions,
): Promise<Pick<Worker, "id" | "drain" | "stop">> {
  const { home, env } = options;
  if (!env.SHONIN_DATABASE_URL) {
    throw new Error(
      "A worker needs SHONIN_DATABASE_URL, the Postgres of its server. On one machine, `shonin serve` has a worker built in.",
    );
  }
  return startParts(home, async (log, defer) => {
    const stepUser = await admitStepUser(env, home);
    const disk = await claimDisk(home, defer);
    const runtime = await openRuntime({ home, disk, env, log }, defer);
    const worker = await startWorker(runtime, { ...options, stepUser });
    defer(worker.stop);
    defer(startReconciler(runtime, worker).stop);
    defer(startCollectingMirrors(runtime).stop);
    defer(startClearingRemoved(runtime).stop);
    log.info({ worker: worker.id, version }, "Working");
    return { id: worker.id, drain: worker.drain };
  });
}

/** The first free folder, so that a worker which restarts finds its tasks again, and several can share a home. */
async function claimDisk(home: string, defer: Defer): Promise<string> {
  for (let number = 1; ; number++) {
    const disk = join(home, `worker-${number}`);
    await mkdir(disk, { recursive: true });
    try {
      defer((await acquireLock(join(disk, "worker.lock"))).release);
      return disk;
    } catch (error) {
      if (!(error instanceof LockHeldError)) throw error;
    }
  }
}
