import type { RateWindow } from "@shonin/core/api/accounts";
import { wellFormed } from "@shonin/core/text/clean";
import { and, count, eq, isNotNull, lte, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { accountUsage, jobs } from "./schema.ts";

export type Usage = { key: string; running: number; limitedUntil: string | null; windows: RateWindow[] };

/** For each account that is running a step or has reported on its limits. */
export async function listUsage(db: Db): Promise<Usage[]> {
  const [seen, busy] = await Promise.all([
    db.select().from(accountUsage),
    db
      .select({ key: jobs.payer, steps: count() })
      .from(jobs)
      .where(isNotNull(jobs.lease))
      .groupBy(jobs.payer),
  ]);
  const keys = new Set([...seen, ...busy].flatMap(({ key }) => key ?? []));
  return [...keys].map((key) => {
    const { limitedUntil, windows = {} } = seen.find((row) => row.key === key) ?? {};
    return {
      key,
      running: busy.find((row) => row.key === key)?.steps ?? 0,
      limitedUntil: limitedUntil && limitedUntil > new Date() ? limitedUntil.toISOString() : null,
      windows: Object.values(windows),
    };
  });
}

export async function recordLimit(db: Db, key: string, until: Date): Promise<void> {
  const limit = { limitedUntil: until, limitedAt: new Date() };
  await db
    .insert(accountUsage)
    .values({ key, windows: {}, ...limit })
    .onConflictDoUpdate({ target: accountUsage.key, set: limit });
}

/** Only a limit from before `since`: a turn that was already under way says nothing about a later one. */
export async function liftLimit(db: Db, key: string, since: Date): Promise<void> {
  await db
    .update(accountUsage)
    .set({ limitedUntil: null, limitedAt: null })
    .where(and(eq(accountUsage.key, key), lte(accountUsage.limitedAt, since)));
}

export async function recordWindows(db: Db, key: string, seen: RateWindow[]): Promise<void> {
  const windows = Object.fromEntries(wellFormed(seen).map((window) => [window.name, window]));
  await db
    .insert(accountUsage)
    .values({ key, windows })
    .onConflictDoUpdate({
      target: accountUsage.key,
      set: { windows: sql`${accountUsage.windows} || excluded.windows` },
    });
}

export async function forgetUsage(db: Db, key: string): Promise<void> {
  await db.delete(accountUsage).where(eq(accountUsage.key, key));
}
