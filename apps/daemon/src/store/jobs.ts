import { isDeepStrictEqual } from "node:util";
import { accountKey } from "@shonin/core/accounts/key";
import { StaleJob } from "@shonin/core/task/commands";
import { type JobName, type WantedJob, wantedJobs } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import { reviewerSettings } from "@shonin/core/task/review";
import { agentSteps, steps } from "@shonin/core/task/states";
import {
  and,
  eq,
  getTableColumns,
  inArray,
  isNotNull,
  isNull,
  lte,
  notInArray,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { testRunKey } from "./results.ts";
import { jobs, projects } from "./schema.ts";

export type JobRow = typeof jobs.$inferSelect & { repo: string };

/** `isShared` says that a result with its input key is there to be taken. */
export type Job = JobRow & { isShared: boolean };

/** A worker's hold on a job. */
export type Lease = { id: string; taskId: string; lease: string };

export const isStepJob: SQL = inArray(jobs.kind, [...steps]);

export function jobId(taskId: string, { kind, ticket }: JobName): string {
  return `${taskId}-${kind}-${ticket}`;
}

/** Makes the task's rows agree with it. `before` is what they stand for now, or null if that is not known. */
export async function writeJobs(tx: Tx, task: TaskRecord, before: WantedJob[] | null): Promise<void> {
  const wanted = wantedJobs(task);
  const ids = wanted.map((job) => jobId(task.id, job));
  if (before === null || before.some((job) => !ids.includes(jobId(task.id, job)))) {
    const unwanted = and(eq(jobs.taskId, task.id), notInArray(jobs.id, ids));
    const gone = tx.$with("gone").as(
      tx
        .delete(jobs)
        .where(and(unwanted, isNull(jobs.lease)))
        .returning({ id: jobs.id }),
    );
    await tx
      .with(gone)
      .update(jobs)
      .set({ isCalledOff: true })
      .where(and(unwanted, isNotNull(jobs.lease)));
  }
  for (const job of wanted.filter((each) => !before?.some((old) => isDeepStrictEqual(old, each)))) {
    const notBefore = job.notBefore === null ? null : new Date(job.notBefore);
    const set = { ...job, notBefore, isCalledOff: false };
    await tx
      .insert(jobs)
      .values({
        ...set,
        id: jobId(task.id, job),
        taskId: task.id,
        project: task.project,
        inputKey: await inputKeyOf(tx, task, job),
        payer: payerOf(task, job),
        queuedAt: new Date(task.updatedAt),
      })
      .onConflictDoUpdate({ target: jobs.id, set });
  }
}

function payerOf({ settings }: TaskRecord, { kind }: WantedJob): string | null {
  if (kind === "review") return accountKey(reviewerSettings(settings));
  return agentSteps.some((step) => step === kind) ? accountKey(settings) : null;
}

/** Null for a job that must really run each time. A second run of a task's own commit is how flakiness shows. */
export async function inputKeyOf(
  db: Db,
  task: TaskRecord,
  { kind, commit }: Pick<WantedJob, "kind" | "commit">,
): Promise<string | null> {
  return kind === "baseline" ? testRunKey(db, task, commit) : null;
}

export function listJobs(db: Db, which: "leased" | "due"): Promise<JobRow[]> {
  return db
    .select({ ...getTableColumns(jobs), repo: projects.repo })
    .from(jobs)
    .innerJoin(projects, eq(projects.id, jobs.project))
    .where(which === "leased" ? isNotNull(jobs.lease) : isDue());
}

/** Those of these leases whose jobs are still held and wanted. */
export async function liveLeases(db: Db, held: Lease[]): Promise<(string | null)[]> {
  const isAsked = inArray(
    jobs.id,
    held.map(({ id }) => id),
  );
  const rows = await db
    .select({ lease: jobs.lease })
    .from(jobs)
    .where(and(isAsked, eq(jobs.isCalledOff, false)));
  return rows.map(({ lease }) => lease);
}

export async function requireLease(tx: Tx, held: Lease): Promise<void> {
  if ((await tx.$count(jobs, isHeld(held))) === 0) throw lostLease(held);
}

/** The job is free again if `after` still wants it, and is otherwise gone. */
export async function endLease(tx: Tx, held: Lease, after: TaskRecord, isLost = false): Promise<void> {
  const freed = { lease: null, worker: null, losses: sql`${jobs.losses} + ${Number(isLost)}` };
  const isWanted = wantedJobs(after).some((job) => jobId(after.id, job) === held.id);
  const ended = isWanted
    ? await tx.update(jobs).set(freed).where(isHeld(held)).returning({ id: jobs.id })
    : await tx.delete(jobs).where(isHeld(held)).returning({ id: jobs.id });
  if (ended.length === 0) throw lostLease(held);
}

export function isHeld({ id, lease }: Lease): SQL {
  return sql`${jobs.id} = ${id} and ${jobs.lease} = ${lease}`;
}

export function isDue(): SQL | undefined {
  return and(isNull(jobs.lease), or(isNull(jobs.notBefore), lte(jobs.notBefore, new Date())));
}

function lostLease({ id }: Lease): StaleJob {
  return new StaleJob(`That worker no longer holds job ${id}.`);
}
