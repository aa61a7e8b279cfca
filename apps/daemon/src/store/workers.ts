import { gt, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { workers } from "./schema.ts";

// Both sides use the database's clock, so the workers' clocks need not agree.

export async function recordHeartbeat(db: Db, id: string): Promise<void> {
  const seenAt = sql`now()`;
  await db.insert(workers).values({ id, seenAt }).onConflictDoUpdate({ target: workers.id, set: { seenAt } });
}

export async function workersSeenWithin(db: Db, ms: number): Promise<Set<string>> {
  const since = sql`now() - make_interval(secs => ${ms / 1000})`;
  const rows = await db.select({ id: workers.id }).from(workers).where(gt(workers.seenAt, since));
  return new Set(rows.map((row) => row.id));
}
