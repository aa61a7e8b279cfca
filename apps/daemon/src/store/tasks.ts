import type { Page } from "@shonin/core/api/responses";
import type { TaskRecord } from "@shonin/core/task/record";
import type { State } from "@shonin/core/task/states";
import { and, between, desc, eq, inArray, isNotNull, lt, lte, or, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "../database/database.ts";
import { Ambiguous, NotFound } from "./errors.ts";
import { tasks } from "./schema.ts";

export type TaskFilter = { states?: State[]; project?: string; before?: number; limit: number };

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
  { states, project, before, limit }: TaskFilter,
): Promise<Page<TaskRecord>> {
  const rows = await db
    .select({ record: tasks.record, number: tasks.number })
    .from(tasks)
    .where(
      and(
        states && inArray(tasks.state, states),
        project === undefined ? undefined : eq(tasks.project, project),
        before === undefined ? undefined : lt(tasks.number, before),
      ),
    )
    .orderBy(desc(tasks.number))
    .limit(limit + 1);
  const page = rows.slice(0, limit);
  return {
    items: page.map((row) => row.record),
    next: rows.length > limit ? String(page.at(-1)?.number) : null,
  };
}

export async function findByIdempotencyKey(
  db: Db,
  key: string,
): Promise<{ task: TaskRecord; requestHash: string | null } | undefined> {
  const [row] = await db
    .select({ task: tasks.record, requestHash: tasks.requestHash })
    .from(tasks)
    .where(eq(tasks.idempotencyKey, key));
  return row;
}

export async function readEnvironment(db: Db, id: string): Promise<Record<string, string>> {
  const [row] = await db.select({ environment: tasks.environment }).from(tasks).where(eq(tasks.id, id));
  return row?.environment ?? {};
}

export function tasksById(db: Db, ids: string[]): Promise<TaskRecord[]> {
  return records(db, inArray(tasks.id, ids));
}

export function dueTasks(db: Db): Promise<TaskRecord[]> {
  return records(db, lte(tasks.dueAt, new Date()));
}

/** The tasks that wait for one which has ended, each with that one. */
export function unblockedTasks(db: Db): Promise<{ id: string; before: TaskRecord }[]> {
  const before = alias(tasks, "before");
  return db
    .select({ id: tasks.id, before: before.record })
    .from(tasks)
    .innerJoin(before, eq(before.id, tasks.waitsFor))
    .where(and(isNotNull(tasks.waitsFor), inArray(before.state, ["done", "cancelled"])));
}

export function leasedTasks(db: Db): Promise<TaskRecord[]> {
  return records(db, isNotNull(tasks.leaseToken));
}

export function countBusyTasks(db: Db): Promise<number> {
  return db.$count(tasks, or(isNotNull(tasks.leaseToken), lte(tasks.dueAt, new Date())));
}

async function records(db: Db, condition: SQL, limit = 10_000): Promise<TaskRecord[]> {
  const rows = await db.select({ record: tasks.record }).from(tasks).where(condition).limit(limit);
  return rows.map((row) => row.record);
}
