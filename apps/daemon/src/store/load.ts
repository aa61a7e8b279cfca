import type { State } from "@shonin/core/task/states";
import { and, count, countDistinct, isNotNull, or, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { isDue, isStepJob } from "./jobs.ts";
import { jobs, tasks } from "./schema.ts";

export type Load = {
  byState: { state: State; total: number }[];
  due: number;
  running: number;
  oldestDueSeconds: number;
};

/** Of steps. None of these reads a task's record. */
export async function measureLoad(db: Db): Promise<Load> {
  const since = sql`greatest(${jobs.queuedAt}, ${jobs.notBefore})`;
  const [byState, [due], running] = await Promise.all([
    db.select({ state: tasks.state, total: count() }).from(tasks).groupBy(tasks.state),
    db
      .select({
        total: count(),
        oldest: sql`coalesce(extract(epoch from now() - min(${since})), 0)`.mapWith(Number),
      })
      .from(jobs)
      .where(and(isStepJob, isDue())),
    db.$count(jobs, and(isStepJob, isNotNull(jobs.lease))),
  ]);
  return { byState, running, due: due?.total ?? 0, oldestDueSeconds: due?.oldest ?? 0 };
}

export async function countBusyTasks(db: Db): Promise<number> {
  const [row] = await db
    .select({ total: countDistinct(jobs.taskId) })
    .from(jobs)
    .where(or(isNotNull(jobs.lease), isDue()));
  return row?.total ?? 0;
}
