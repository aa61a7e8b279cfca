import { createHmac, randomBytes } from "node:crypto";
import type { Delivery } from "@shonin/core/api/webhooks";
import { bodyOf } from "@shonin/core/webhook/body";
import type { Message } from "@shonin/core/webhook/message";
import type { StoredWebhook } from "../store/webhooks.ts";

export const timeoutMs = 15_000;
/** Leaves a message time for another try before it is a day old. */
const longestPauseMs = 12 * 3_600_000;
const secretPrefix = "whsec_";

/** One try, signed as Standard Webhooks describes. Never rejects. */
export async function sendMessage(
  { url, format, secret }: Pick<StoredWebhook, "url" | "format" | "secret">,
  { id, message }: { id: string; message: Message },
  publicUrl: string | undefined,
  stopping?: AbortSignal,
): Promise<Delivery> {
  const now = new Date();
  const at = now.toISOString();
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const body = bodyOf(message, format, publicUrl);
  const key = Buffer.from(secret.slice(secretPrefix.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "user-agent": "shonin",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  // Inside `AbortSignal.any`, Node 20 can collect an `AbortSignal.timeout` before it fires.
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  const signal = stopping ? AbortSignal.any([timeout.signal, stopping]) : timeout.signal;
  try {
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
    // The answer's body is never read: it may be endless, or come from a service that an admin may not see.
    await response.body?.cancel().catch(() => {});
    const { ok, status } = response;
    const remark = status >= 300 && status < 400 ? " Redirects are not followed." : "";
    const retryAt = ok ? undefined : retryTime(response.headers.get("retry-after") ?? "");
    return { at, isDelivered: ok, status, message: `Answered ${status}.${remark}`, retryAt };
  } catch (error) {
    const why = timeout.signal.aborted
      ? `No answer within ${timeoutMs / 1000} s.`
      : describeUnreachable(error);
    return { at, isDelivered: false, status: null, message: why };
  } finally {
    clearTimeout(timer);
  }
}

export function newSecret(): string {
  return secretPrefix + randomBytes(32).toString("base64");
}

/** The header holds seconds, or a date. */
function retryTime(header: string): string | undefined {
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? new Date(Date.now() + Math.min(waitMs, longestPauseMs)).toISOString() : undefined;
}

/** Only the code is kept, since a message may quote the URL. */
function describeUnreachable(error: unknown): string {
  const { cause } = error as Error & { cause?: { code?: string } };
  return `Could not be reached${cause?.code ? ` (${cause.code})` : ""}.`;
}
