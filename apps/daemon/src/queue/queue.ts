import { type IQueueBackend, Queue } from "bullmq";
import type { Database } from "../database/database.ts";
import { type Backend, openPostgresBackend } from "./backend.ts";
import { isSettledWithin } from "./deadline.ts";
import { type JobWorker, startWorker, type WorkerTiming } from "./worker.ts";

/** A message names a job. It may come twice or be lost, and the database says whether there is work to do. */
export type JobQueue<T> = {
  /** Does nothing while a job with this id is delayed, waiting or running. */
  add(id: string, data: T, options?: { delayMs?: number }): Promise<void>;
  work(handler: (data: T) => Promise<void>, options: { concurrency: number }): JobWorker;
};

export type Queues = {
  get<T>(name: string): JobQueue<T>;
  /** Rejects if the queue has a server of its own that is down, and hangs if that does. */
  ping(): Promise<void>;
  /** Closes every worker, and so waits for their handlers. Call it before closing the database. */
  close(): Promise<void>;
};

export type QueueOptions = {
  /** Gets what a handler throws, and connection errors; one that repeats is reported once a minute. */
  onError?: (error: Error) => void;
  timing?: WorkerTiming;
};

const ADD_TIMEOUT_MS = 2000;
const REPEAT_ERRORS_AFTER_MS = 60_000;

const TIMING: Record<Database["kind"], WorkerTiming> = {
  // A killed worker's job runs again within lockMs + 2 * stalledCheckMs.
  postgres: { lockMs: 10_000, stalledCheckMs: 2500, pollMs: 5000 },
  // Opening the database frees those jobs and no wake-up is lost, so an idle laptop can be left in peace.
  embedded: { lockMs: 60_000, stalledCheckMs: 60_000, pollMs: 30_000 },
};

export async function openQueues(
  database: Database,
  redisUrl?: string,
  { onError = console.error, timing = TIMING[redisUrl ? "postgres" : database.kind] }: QueueOptions = {},
): Promise<Queues> {
  const onQueueError = withoutRepeats(onError);
  const backend = redisUrl
    ? await (await import("./redis.ts")).openRedisBackend(redisUrl, onQueueError)
    : await openPostgresBackend(database.queuePool);
  const producers = new Map<string, Producer>();
  const workers: JobWorker[] = [];

  return {
    get<T>(name: string): JobQueue<T> {
      const producer = producers.get(name) ?? createProducer(name, backend).on("error", onQueueError);
      producers.set(name, producer);
      return {
        async add(id, data, { delayMs = 0 } = {}) {
          backend.assertConnected();
          await addJob(producer, id, data, delayMs);
        },
        work(handler, { concurrency }) {
          const options = { backend, concurrency, timing, onHandlerError: onError, onQueueError };
          const worker = startWorker(name, handler, options);
          workers.push(worker);
          return worker;
        },
      };
    },
    ping: backend.ping,
    async close() {
      await Promise.all(workers.map((worker) => worker.close()));
      await Promise.all([...producers.values()].map((producer) => producer.close()));
      await backend.close();
    },
  };
}

type Producer = Queue<unknown, void, string, unknown, void, string, IQueueBackend, object>;

function createProducer(name: string, backend: Backend): Producer {
  // Nothing reads BullMQ's own event stream.
  return new Queue(name, { ...backend.options, streams: { events: { maxLen: 100 } } }, backend.factory);
}

async function addJob(producer: Producer, id: string, data: unknown, delayMs: number): Promise<void> {
  const adding = producer.add(producer.name, data, {
    // BullMQ refuses an id that is an integer or holds a colon.
    jobId: `job-${encodeURIComponent(id)}`,
    delay: Math.max(0, Math.ceil(delayMs)),
    // A job that is kept would block its id.
    removeOnComplete: true,
    removeOnFail: true,
  });
  if (!(await isSettledWithin(adding, ADD_TIMEOUT_MS))) {
    throw new Error(
      `The queue did not take job ${id} within ${ADD_TIMEOUT_MS} ms. Check that its server is up.`,
    );
  }
  await adding;
}

function withoutRepeats(onError: (error: Error) => void): (error: Error) => void {
  const recent = new Set<string>();
  return (error) => {
    if (recent.has(error.message)) return;
    recent.add(error.message);
    setTimeout(() => recent.delete(error.message), REPEAT_ERRORS_AFTER_MS).unref();
    onError(error);
  };
}
