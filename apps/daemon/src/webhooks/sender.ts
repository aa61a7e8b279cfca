import type { JobWorker } from "../queue/worker.ts";
import { type Repeating, repeat } from "../repeat.ts";
import type { Services } from "../services.ts";
import { surveyOutbox } from "../store/outbox.ts";
import { drainOutbox } from "./drain.ts";

/** Each has one job at most and there is room for them all, so a slow endpoint holds up no other. */
export const mostWebhooks = 100;

/** Turns due messages into jobs, and runs those. Until there is a webhook it costs one query a round. */
export function startWebhookSender(services: Services): Repeating {
  const { db, log, news, queues, timing } = services;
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
    worker ??= queue.work(({ webhook }) => drainOutbox(services, webhook, stopping.signal), {
      concurrency: mostWebhooks,
    });
    await Promise.all(due.map(({ id }) => queue.add(id, { webhook: id })));
  }

  const onError = (err: unknown): void => log.warn({ err }, "Webhooks could not be queued yet");
  const rounds = repeat(timing.reconcileMs, queueDue, onError);
  const unsubscribe = news.subscribe((item) => {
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
