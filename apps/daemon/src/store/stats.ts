import { sumTallies, type Tally, tallyHistory } from "@shonin/core/stats/tally";
import { and, asc, between, eq, gt, inArray, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { lastPosition, readHistories } from "./log.ts";
import { counters, events, stats } from "./schema.ts";

type Day = typeof stats.$inferSelect;

/** Stands for all projects, so that no answer reads more than one row for each day. */
const everyProject = "";
const eventsPerBatch = 200;

export function readDays(db: Db, project: string | null, from: string, to: string): Promise<Day[]> {
  return db
    .select()
    .from(stats)
    .where(and(eq(stats.project, project ?? everyProject), between(stats.day, from, to)));
}

/** Adds the events that are not counted yet to their days. False if `shouldStop` ended that early. */
export async function countEvents(db: Db, shouldStop: () => boolean): Promise<boolean> {
  const end = await lastPosition(db);
  const [counted] = await db.select().from(counters).where(eq(counters.name, "stats"));
  for (let position = counted?.value ?? 0; position < end; ) {
    if (shouldStop()) return false;
    position = await db.transaction((tx) => countBatch(tx, end));
  }
  return true;
}

/** In the transaction that removes the project's events. */
export async function forgetStats(tx: Tx, project: string): Promise<void> {
  await lockPosition(tx);
  const days = await tx.delete(stats).where(eq(stats.project, project)).returning();
  await addToDays(
    tx,
    days.map(({ day, tally }) => ({ project: everyProject, day, tally: sumTallies([tally], -1) })),
  );
}

async function countBatch(tx: Tx, end: number): Promise<number> {
  const start = await lockPosition(tx);
  const batch = await tx
    .select({ taskId: events.taskId, seq: events.seq, position: events.position })
    .from(events)
    .where(gt(events.position, start))
    .orderBy(asc(events.position))
    .limit(eventsPerBatch);
  const inBatch = new Set(batch.map(({ taskId, seq }) => `${taskId} ${seq}`));
  const histories = await readHistories(tx, [...new Set(batch.map(({ taskId }) => taskId))]);
  const added = histories.flatMap((history) => {
    const [first] = history;
    if (first?.type !== "created") return [];
    return tallyHistory(history)
      .filter(({ seq }) => inBatch.has(`${first.taskId} ${seq}`))
      .flatMap(({ day, tally }) => [first.project, everyProject].map((project) => ({ project, day, tally })));
  });
  await addToDays(tx, added);
  const position = batch.at(-1)?.position ?? Math.max(start, end);
  await tx.update(counters).set({ value: position }).where(eq(counters.name, "stats"));
  return position;
}

/** The last event that was counted. Its row's lock makes servers take turns. */
async function lockPosition(tx: Tx): Promise<number> {
  const [row] = await tx
    .insert(counters)
    .values({ name: "stats", value: 0 })
    .onConflictDoUpdate({ target: counters.name, set: { value: sql`${counters.value}` } })
    .returning();
  return row?.value ?? 0;
}

async function addToDays(tx: Tx, added: Day[]): Promise<void> {
  if (added.length === 0) return;
  const distinct = (key: "project" | "day"): string[] => [...new Set(added.map((each) => each[key]))];
  const stored = await tx
    .select()
    .from(stats)
    .where(and(inArray(stats.project, distinct("project")), inArray(stats.day, distinct("day"))));
  const sums = new Map<string, Day>();
  for (const row of [...stored, ...added]) {
    const key = `${row.project} ${row.day}`;
    const before: Tally = sums.get(key)?.tally ?? {};
    sums.set(key, { ...row, tally: sumTallies([before, row.tally]) });
  }
  await tx
    .insert(stats)
    .values([...sums.values()])
    .onConflictDoUpdate({ target: [stats.project, stats.day], set: { tally: sql`excluded.tally` } });
}
