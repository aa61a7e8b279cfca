import type { Baseline } from "@shonin/core/api/evidence";
import { wellFormed } from "@shonin/core/text/clean";
import type { TestReport } from "@shonin/core/verification/reports/report";
import { and, eq, isNull, lt, notInArray, or, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { baselines } from "./schema.ts";

export type StoredBaseline = { baseline: Baseline; report: TestReport | null; finishedAt: string };

export async function readBaseline(db: Db, key: string): Promise<StoredBaseline | null> {
  const [row] = await db.select({ result: baselines.result }).from(baselines).where(eq(baselines.key, key));
  return row?.result ?? null;
}

/** Makes `worker` the one that runs it, unless one of `others` is at it already. */
export async function claimBaseline(db: Db, key: string, worker: string, others: string[]): Promise<boolean> {
  const claimed = await db
    .insert(baselines)
    .values({ key, worker })
    .onConflictDoUpdate({
      target: baselines.key,
      set: { worker, claimedAt: sql`now()` },
      setWhere: or(isNull(baselines.worker), notInArray(baselines.worker, others)),
    })
    .returning({ key: baselines.key });
  return claimed.length > 0;
}

/** Gives up the claim, with a result or without. */
export async function settleBaseline(
  db: Db,
  key: string,
  worker: string,
  result?: StoredBaseline,
): Promise<void> {
  await db
    .update(baselines)
    .set({ worker: null, result: result && wellFormed(result) })
    .where(and(eq(baselines.key, key), eq(baselines.worker, worker)));
}

export async function dropBaselinesBefore(db: Db, time: Date): Promise<void> {
  await db.delete(baselines).where(lt(baselines.claimedAt, time));
}
