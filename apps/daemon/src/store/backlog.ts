import type { TaskRecord } from "@shonin/core/task/record";
import { and, asc, eq, inArray, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { readRecords, storedFields } from "./records.ts";
import { tasks } from "./schema.ts";

/** Every task that was made from an item of these files, oldest first. */
export async function backlogTasks(db: Db, project: string, files: string[]): Promise<TaskRecord[]> {
  const rows = await db
    .select(storedFields)
    .from(tasks)
    .where(and(eq(tasks.project, project), inArray(sql`${tasks.record} -> 'backlog' ->> 'file'`, files)))
    .orderBy(asc(tasks.number));
  return readRecords(db, rows);
}
