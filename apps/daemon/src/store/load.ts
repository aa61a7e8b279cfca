import type { State } from "@shonin/core/task/states";
import { count, isNotNull, lte, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { tasks } from "./schema.ts";

export type Load = {
  byState: { state: State; total: number }[];
  due: number;
  running: number;
  oldestDueSeconds: number;
};

/** Each of these is answered from an index, and none reads a task's record. */
export async function measureLoad(db: Db): Promise<Load> {
  const since = sql`greatest(${tasks.queuedAt}, ${tasks.notBefore})`;
  const [byState, [due], running] = await Promise.all([
    db.select({ state: tasks.state, total: count() }).from(tasks).groupBy(tasks.state),
    db
      .select({
        total: count(),
        oldest: sql`coalesce(extract(epoch from now() - min(${since})), 0)`.mapWith(Number),
      })
      .from(tasks)
      .where(sql`${isNotNull(tasks.queuedAt)} and ${lte(since, sql`now()`)}`),
    db.$count(tasks, isNotNull(tasks.leaseToken)),
  ]);
  return { byState, running, due: due?.total ?? 0, oldestDueSeconds: due?.oldest ?? 0 };
}
