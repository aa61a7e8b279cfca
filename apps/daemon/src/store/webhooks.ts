import type { Delivery } from "@shonin/core/api/webhooks";
import { asc, eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { pickByPrefix } from "./ids.ts";
import { webhooks } from "./schema.ts";

export type StoredWebhook = typeof webhooks.$inferSelect;

export async function insertWebhook(db: Db, webhook: StoredWebhook): Promise<void> {
  await db.insert(webhooks).values(webhook);
}

export function listWebhooks(db: Db): Promise<StoredWebhook[]> {
  return db.select().from(webhooks).orderBy(asc(webhooks.createdAt), asc(webhooks.id));
}

export async function findWebhook(db: Db, id: string): Promise<StoredWebhook> {
  const webhook = pickByPrefix(await listWebhooks(db), id);
  if (!webhook) throw new NotFound(`There is no webhook ${id}. \`shonin webhook list\` shows them.`);
  return webhook;
}

/** What it has yet to be sent goes with it. */
export async function deleteWebhook(db: Db, id: string): Promise<void> {
  await db.delete(webhooks).where(eq(webhooks.id, id));
}

export async function recordDelivery(db: Db, id: string, lastDelivery: Delivery): Promise<void> {
  await db.update(webhooks).set({ lastDelivery }).where(eq(webhooks.id, id));
}
