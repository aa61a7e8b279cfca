import { parseDuration } from "@shonin/core/project/units";
import { and, asc, eq, gt, inArray, isNull, lt, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { events, tasks } from "./schema.ts";

/** In milliseconds after a task has finished. Null folders means a day, and the newest few only. */
export type Retention = { outputMs: number; foldersMs: number | null };

const tasksPerRead = 200;
const eventsPerDelete = 1000;

export function retentionFor(env: NodeJS.ProcessEnv): Retention {
  const { SHONIN_KEEP_OUTPUT: output, SHONIN_KEEP_FOLDERS: folders } = env;
  return {
    outputMs: parseKeep("SHONIN_KEEP_OUTPUT", output || "30d"),
    foldersMs: folders ? parseKeep("SHONIN_KEEP_FOLDERS", folders) : null,
  };
}

/** Deletes the output of the tasks that finished over `keepMs` ago. Several servers may do so at once. */
export async function pruneOutput(db: Db, keepMs: number, signal?: AbortSignal): Promise<void> {
  if (keepMs >= Date.now()) return;
  const before = new Date(Date.now() - keepMs).toISOString();
  for (let after = 0; ; ) {
    const expired = await db
      .select({
        id: tasks.id,
        number: tasks.number,
        lastSeq: tasks.lastSeq,
        lastChange: sql<number>`(${tasks.record} ->> 'seq')::int`,
      })
      .from(tasks)
      .where(
        and(
          gt(tasks.number, after),
          inArray(tasks.state, ["done", "cancelled"]),
          lt(tasks.prunedSeq, tasks.lastSeq),
          sql`(${tasks.record} ->> 'updatedAt')::timestamptz < ${before}`,
        ),
      )
      .orderBy(asc(tasks.number))
      .limit(tasksPerRead);
    if (expired.length === 0) return;

    for (const { id, number, lastSeq, lastChange } of expired) {
      // Only below a lifecycle event: readers find a gap by what follows it, and a reply's output is spared.
      while (await deleteSomeOutput(db, id, lastChange)) if (signal?.aborted) return;
      await db.update(tasks).set({ prunedSeq: lastSeq }).where(eq(tasks.id, id));
      after = number;
    }
  }
}

/** True if there may be more. */
async function deleteSomeOutput(db: Db, taskId: string, below: number): Promise<boolean> {
  const ofTask = eq(events.taskId, taskId);
  const some = db
    .select({ seq: events.seq })
    .from(events)
    .where(and(ofTask, isNull(events.position), lt(events.seq, below)))
    .orderBy(asc(events.seq))
    .limit(eventsPerDelete);
  const deleted = await db
    .delete(events)
    .where(and(ofTask, inArray(events.seq, some)))
    .returning({ seq: events.seq });
  return deleted.length > 0;
}

function parseKeep(variable: string, text: string): number {
  const ms = text === "forever" ? Number.POSITIVE_INFINITY : parseDuration(text);
  if (!ms) throw new Error(`${variable} must be a duration such as "30d", or "forever"; got "${text}".`);
  return ms;
}
