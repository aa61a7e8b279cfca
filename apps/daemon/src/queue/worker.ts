import { type IQueueBackend, type Job, type JobProgress, WaitingError, Worker } from "bullmq";
import type { Backend } from "./backend.ts";
import { isSettledWithin } from "./deadline.ts";

export type JobWorker = {
  /** No handler starts after this. It waits for those that are running. */
  close(): Promise<void>;
};

export type WorkerTiming = {
  /** How long a job stays with a worker that has stopped renewing it. */
  lockMs: number;
  stalledCheckMs: number;
  /** How often an idle worker looks for a job whose wake-up was lost. */
  pollMs: number;
};

type WorkerOptions = {
  backend: Backend;
  concurrency: number;
  timing: WorkerTiming;
  onHandlerError: (error: Error) => void;
  onQueueError: (error: Error) => void;
};

const ACKNOWLEDGE_TIMEOUT_MS = 1000;

export function startWorker<T>(
  name: string,
  handler: (data: T) => Promise<void>,
  { backend, concurrency, timing, onHandlerError, onQueueError }: WorkerOptions,
): JobWorker {
  const running = new Set<Promise<void>>();
  let draining: Promise<void> | undefined;
  let closing: Promise<void> | undefined;

  async function handle(data: T): Promise<void> {
    try {
      await handler(data);
    } catch (error) {
      onHandlerError(error instanceof Error ? error : new Error(String(error)));
    }
  }

  async function processJob(job: Job<T, void>, token?: string): Promise<void> {
    // A fetch that was under way when the worker paused still delivers its job.
    if (draining) {
      await job.moveToWait(token);
      throw new WaitingError();
    }
    const handling = handle(job.data);
    running.add(handling);
    await handling.finally(() => running.delete(handling));
  }

  const worker = new Worker<T, void, string, IQueueBackend, JobProgress, object>(
    name,
    processJob,
    {
      ...backend.options,
      concurrency,
      lockDuration: timing.lockMs,
      stalledInterval: timing.stalledCheckMs,
      drainDelay: timing.pollMs / 1000,
      runRetryDelay: 500,
      // The database counts how often a step was lost, and decides when to give up.
      maxStalledCount: 1_000_000,
    },
    backend.factory,
  ).on("error", onQueueError);

  function drain(): Promise<void> {
    // A pause reopens the connection that it interrupts, even after `close`, and that keeps the process alive.
    worker.getBackend().reconnectBlocking = async () => {};
    draining ??= worker.pause().catch(onQueueError);
    return draining;
  }

  async function close(): Promise<void> {
    const drained = drain();
    await Promise.all(running);
    // With the server down, BullMQ would wait for ever to record that those jobs ended.
    await isSettledWithin(drained, ACKNOWLEDGE_TIMEOUT_MS);
    await worker.close(true);
  }

  return { close: () => (closing ??= close()) };
}
