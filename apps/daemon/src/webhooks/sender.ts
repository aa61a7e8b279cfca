import type { JobWorker } from "../queue/worker.ts";
import { type Repeating, repeat } from "../repeat.ts";
import type { Runtime } from "../runtime.ts";
import { surveyOutbox } from "../store/outbox.ts";
import { drainOutbox } from "./drain.ts";

/** Each has one job at most and there is room for them all, so a slow endpoint holds up no other. */
export const mostWebhooks = 100;

/** Turns due messages into jobs, and runs those. Until there is a webhook it costs one query a round. */
export function startWebhookSender(runtime: Runtime): Repeating {
  const { db, log, notifications, queues, timing } = runtime;
  const stopping = new AbortController();
  let worker: JobWorker | undefined;
  let hasWebhooks = false;
  let soon: NodeJS.Timeout | undefined;

  async function queueDue(): Promise<void> {
    const all = await surveyOutbox(db);
    hasWebhooks = all.length > 0;
    const due = all.filter(({ isDue }) => isDue);
    if (due.length === 0 || stopping.signal.aborted) return;
    const queue = queues.get<{ webhook: string }>("webhooks");
    worker ??= queue.work(({ webhook }) => drainOutbox(runtime, webhook, stopping.signal), {
      concurrency: mostWebhooks,
    });
    await Promise.all(due.map(({ id }) => queue.add(id, { webhook: id })));
  }

  const onError = (err: unknown): void => log.warn({ err }, "Webhooks could not be queued yet");
  const rounds = repeat(timing.reconcileMs, queueDue, onError);
  const unsubscribe = notifications.subscribe((item) => {
    if (!hasWebhooks || item?.kind === "output") return;
    // A burst of events costs one look.
    soon ??= setTimeout(() => {
      soon = undefined;
      queueDue().catch(onError);
    }, 200);
  });

  return {
    async stop() {
      stopping.abort();
      unsubscribe();
      clearTimeout(soon);
      await rounds.stop();
      await worker?.close();
    },
  };
}
