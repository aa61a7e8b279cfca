import type { Runtime } from "../runtime.ts";
import {
  type Claimed,
  claimMessage,
  dropOldMessages,
  postponeMessages,
  settleMessage,
} from "../store/outbox.ts";
import { findWebhook, recordDelivery } from "../store/webhooks.ts";
import { sendMessage, timeoutMs } from "./send.ts";

const minute = 60_000;
const retryAfterMs = [2000, 10_000, minute, 5 * minute, 30 * minute, 120 * minute, 360 * minute];
const mostTries = retryAfterMs.length + 1;
const leaseMs = timeoutMs + 5000;
const keptMs = 24 * 60 * minute;
const gone = 410;

/** Sends one webhook's due messages, one at a time. */
export async function drainOutbox(runtime: Runtime, webhook: string, stopping: AbortSignal): Promise<void> {
  const { db, log } = runtime;
  while (!stopping.aborted) {
    const { lastDelivery } = await findWebhook(db, webhook);
    if (lastDelivery?.status === gone) return void (await dropOldMessages(db, webhook, 0));
    const pauseMs = Date.parse(lastDelivery?.retryAt ?? "") - Date.now();
    if (pauseMs > 0) return postponeMessages(db, webhook, pauseMs);
    const dropped = await dropOldMessages(db, webhook, keptMs);
    if (dropped > 0) log.warn({ webhook, dropped }, "Webhook messages over a day old were dropped");
    const claimed = await claimMessage(db, webhook, leaseMs);
    if (!claimed) return;
    // The sender of its last try died.
    if (claimed.tries > mostTries) await settleMessage(db, claimed);
    else await deliver(runtime, claimed, stopping);
  }
}

async function deliver({ db, env, log }: Runtime, claimed: Claimed, stopping: AbortSignal): Promise<void> {
  const { id, webhook, tries } = claimed;
  const delivery = await sendMessage(
    await findWebhook(db, webhook),
    claimed,
    env.SHONIN_PUBLIC_URL,
    stopping,
  );
  if (stopping.aborted && delivery.status === null) return settleMessage(db, claimed, 0);

  const retryMs = delivery.isDelivered || delivery.status === gone ? undefined : retryAfterMs[tries - 1];
  await settleMessage(db, claimed, retryMs);
  const fate = retryMs === undefined ? "Given up." : "It will be sent again.";
  const next =
    delivery.status === gone
      ? `Nothing more is sent until \`shonin webhook test ${webhook}\` gets another answer.`
      : `Try ${tries} of ${mostTries}. ${fate}`;
  const message = delivery.isDelivered ? delivery.message : `${delivery.message} ${next}`;
  await recordDelivery(db, webhook, { ...delivery, message });
  if (!delivery.isDelivered) log.warn({ webhook, id, message }, "A webhook was not delivered");
}
