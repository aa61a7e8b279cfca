import type { Page } from "@shonin/core/api/responses";
import type { TaskRecord } from "@shonin/core/task/record";
import type { State } from "@shonin/core/task/states";
import { and, between, desc, eq, inArray, isNotNull, lt, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "../database/database.ts";
import { Ambiguous, NotFound } from "./errors.ts";
import { readRecord, readRecords, storedFields } from "./records.ts";
import { isNotMerged, tasks } from "./schema.ts";

export type TaskFilter = {
  states?: State[];
  project?: string;
  merge?: "refused";
  before?: number;
  limit: number;
};

/** Finds a task by its id, or by any prefix that only it has. */
export async function findTask(db: Db, prefix: string): Promise<TaskRecord> {
  // A range can use the primary key under any collation, which LIKE cannot.
  const found = /^[a-z0-9]+$/.test(prefix)
    ? await records(db, between(tasks.id, prefix, prefix.padEnd(16, "z")), 5)
    : [];
  const [task, other] = found.filter(({ id }) => id.startsWith(prefix));
  if (!task)
    throw new NotFound(`There is no task whose id starts with "${prefix}". List the tasks to see their ids.`);
  if (other) throw new Ambiguous(`"${prefix}" starts both ${task.id} and ${other.id}. Give more of the id.`);
  return task;
}

export async function listTasks(
  db: Db,
  { states, project, merge, before, limit }: TaskFilter,
): Promise<Page<TaskRecord>> {
  const rows = await db
    .select({ ...storedFields, number: tasks.number })
    .from(tasks)
    .where(
      and(
        states && inArray(tasks.state, states),
        merge && isNotMerged,
        project === undefined ? undefined : eq(tasks.project, project),
        before === undefined ? undefined : lt(tasks.number, before),
      ),
    )
    .orderBy(desc(tasks.number))
    .limit(limit + 1);
  const page = rows.slice(0, limit);
  return {
    items: await readRecords(db, page),
    next: rows.length > limit ? String(page.at(-1)?.number) : null,
  };
}

export async function findByIdempotencyKey(
  db: Db,
  key: string,
): Promise<{ task: TaskRecord; requestHash: string | null } | undefined> {
  const [row] = await db
    .select({ ...storedFields, requestHash: tasks.requestHash })
    .from(tasks)
    .where(eq(tasks.idempotencyKey, key));
  return row && { task: (await readRecord(db, row)).task, requestHash: row.requestHash };
}

export async function readEnvironment(db: Db, id: string): Promise<Record<string, string>> {
  const [row] = await db.select({ environment: tasks.environment }).from(tasks).where(eq(tasks.id, id));
  return row?.environment ?? {};
}

export function tasksById(db: Db, ids: string[]): Promise<TaskRecord[]> {
  return records(db, inArray(tasks.id, ids));
}

/** The tasks that wait for one which has ended, each with that one. */
export async function unblockedTasks(db: Db): Promise<{ id: string; before: TaskRecord }[]> {
  const waiting = alias(tasks, "waiting");
  const rows = await db
    .select({ id: waiting.id, before: storedFields })
    .from(waiting)
    .innerJoin(tasks, eq(tasks.id, waiting.waitsFor))
    .where(and(isNotNull(waiting.waitsFor), inArray(tasks.state, ["done", "cancelled"])));
  return Promise.all(
    rows.map(async ({ id, before }) => ({ id, before: (await readRecord(db, before)).task })),
  );
}

async function records(db: Db, condition: SQL, limit = 10_000): Promise<TaskRecord[]> {
  return readRecords(db, await db.select(storedFields).from(tasks).where(condition).limit(limit));
}
