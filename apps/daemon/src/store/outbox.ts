import { randomUUID } from "node:crypto";
import type { Change } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import { messageAbout, messageTypeOf } from "@shonin/core/webhook/message";
import { and, asc, eq, exists, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { outbox, projects, webhooks } from "./schema.ts";

export type Claimed = typeof outbox.$inferSelect;

/** In the transaction of the changes, so that a message exists exactly if they happened. */
export async function fillOutbox(tx: Tx, task: Task, changes: readonly Change[]): Promise<void> {
  const type = messageTypeOf(changes);
  if (type === null) return;
  // The lock keeps a webhook that is being removed from failing the insert, and with it the task's command.
  const wanting = await tx
    .select({ id: webhooks.id })
    .from(webhooks)
    .where(or(isNull(webhooks.project), eq(webhooks.project, task.project)))
    .for("key share");
  if (wanting.length === 0) return;
  const [project] = await tx
    .select({ name: projects.name })
    .from(projects)
    .where(eq(projects.id, task.project));
  const message = messageAbout(type, task, project?.name ?? task.project);
  await tx.insert(outbox).values(wanting.map(({ id }) => ({ id: newMessageId(), webhook: id, message })));
}

export function newMessageId(): string {
  return `msg_${randomUUID().replaceAll("-", "")}`;
}

/** Every webhook, and whether a message is due for it. */
export function surveyOutbox(db: Db): Promise<{ id: string; isDue: boolean }[]> {
  const due = db
    .select({ id: outbox.id })
    .from(outbox)
    .where(and(eq(outbox.webhook, webhooks.id), lte(outbox.dueAt, after(0))));
  return db.select({ id: webhooks.id, isDue: exists(due).mapWith(Boolean) }).from(webhooks);
}

/** Takes the message that is due first. If its sender dies, it falls due again after `leaseMs`. */
export function claimMessage(db: Db, webhook: string, leaseMs: number): Promise<Claimed | null> {
  return db.transaction(async (tx) => {
    const [row] = await tx
      .select()
      .from(outbox)
      .where(and(eq(outbox.webhook, webhook), lte(outbox.dueAt, after(0))))
      .orderBy(asc(outbox.dueAt))
      .limit(1)
      .for("update", { skipLocked: true });
    if (!row) return null;
    const tries = row.tries + 1;
    await tx
      .update(outbox)
      .set({ tries, dueAt: after(leaseMs) })
      .where(eq(outbox.id, row.id));
    return { ...row, tries };
  });
}

/** With no `retryMs` the message is removed. A sender whose claim was taken over changes nothing. */
export async function settleMessage(db: Db, { id, tries }: Claimed, retryMs?: number): Promise<void> {
  const isOurs = and(eq(outbox.id, id), eq(outbox.tries, tries));
  if (retryMs === undefined) await db.delete(outbox).where(isOurs);
  else
    await db
      .update(outbox)
      .set({ dueAt: after(retryMs) })
      .where(isOurs);
}

export async function postponeMessages(db: Db, webhook: string, ms: number): Promise<void> {
  await db
    .update(outbox)
    .set({ dueAt: after(ms) })
    .where(and(eq(outbox.webhook, webhook), lt(outbox.dueAt, after(ms))));
}

/** Gives how many were dropped. */
export async function dropOldMessages(db: Db, webhook: string, ageMs: number): Promise<number> {
  const isOld = and(eq(outbox.webhook, webhook), lt(outbox.createdAt, after(-ageMs)));
  return (await db.delete(outbox).where(isOld).returning({ id: outbox.id })).length;
}

/** By the database's clock, which every server shares. */
function after(ms: number): SQL {
  return sql`now() + ${ms}::int * interval '1 millisecond'`;
}
