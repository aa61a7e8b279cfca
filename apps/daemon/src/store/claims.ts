import { type Claim, Refusal } from "@shonin/core/task/commands";
import { isStep } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import type { JobKind } from "@shonin/core/task/states";
import {
  and,
  asc,
  count,
  desc,
  eq,
  getTableColumns,
  gt,
  gte,
  inArray,
  isNotNull,
  isNull,
  not,
  notInArray,
  or,
  sql,
} from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { applyCommand } from "./commands.ts";
import { inputKeyOf, isDue, isStepJob, type Job } from "./jobs.ts";
import { readRecord, storedFields } from "./records.ts";
import { accounts, accountUsage, jobs, projects, results, tasks } from "./schema.ts";

/** What a worker cannot take just now. A job whose result is shared needs nothing, so only `ids` and `repos` bar it. */
export type Barred = {
  ids: string[];
  repos: string[];
  kinds: JobKind[];
  /** These kinds, in these repositories, once their tasks say what they wait for. */
  slots: { kinds: JobKind[]; repos: string[] };
  /** Not barred, but taken after all others. */
  lastKinds: JobKind[];
};

/** `limitedUntil` is when the usage limit of the job's account resets, if one is in force. */
export type Picked = { job: Job; task: TaskRecord; limitedUntil: string | undefined };

const isRunning = isNotNull(jobs.lease);

/**
 * The job that `worker` should take next. Projects take turns: first the one with the fewest steps running, then
 * the one that was served longest ago. Within a project, the longest wait wins.
 */
export async function pickJob(db: Db, worker: string, barred: Barred): Promise<Picked | null> {
  const busy = db
    .select({ project: jobs.project, steps: sql<number>`count(*)`.as("steps") })
    .from(jobs)
    .where(and(isRunning, isStepJob))
    .groupBy(jobs.project)
    .as("busy");
  const fullAccounts = db
    .select({ id: accounts.id })
    .from(jobs)
    .innerJoin(accounts, eq(accounts.id, jobs.payer))
    .where(isRunning)
    .groupBy(accounts.id)
    .having(gte(count(), accounts.concurrency));
  const keysInWork = db
    .select({ key: jobs.inputKey })
    .from(jobs)
    .where(and(isRunning, isNotNull(jobs.inputKey)));
  const running = sql`coalesce(${busy.steps}, 0)`;
  const isShared = sql`coalesce(${results.sharedUntil} >= ${jobs.queuedAt}, false)`;
  const lacksSlot = sql`(${inArray(jobs.kind, barred.slots.kinds)} and ${inArray(projects.repo, barred.slots.repos)}
    and coalesce(${jobs.delay}, 'test_slot') in ('test_slot', 'baseline'))`;

  const [picked] = await db
    .select({
      ...getTableColumns(jobs),
      repo: projects.repo,
      isShared: isShared.mapWith(Boolean),
      limitedUntil: accountUsage.limitedUntil,
    })
    .from(jobs)
    .leftJoin(accountUsage, and(eq(accountUsage.key, jobs.payer), gt(accountUsage.limitedUntil, new Date())))
    .innerJoin(projects, eq(projects.id, jobs.project))
    .leftJoin(busy, eq(busy.project, jobs.project))
    .leftJoin(results, eq(results.inputKey, jobs.inputKey))
    .where(
      and(
        isDue(),
        or(isNull(jobs.affinity), eq(jobs.affinity, worker)),
        notInArray(jobs.id, barred.ids),
        notInArray(projects.repo, barred.repos),
        or(isShared, and(notInArray(jobs.kind, barred.kinds), not(lacksSlot))),
        or(isShared, isNull(jobs.inputKey), notInArray(jobs.inputKey, keysInWork)),
        or(isNull(jobs.payer), notInArray(jobs.payer, fullAccounts)),
        or(
          not(isStepJob),
          sql`coalesce(${running} < (${projects.settings} ->> 'concurrency')::bigint, true)`,
        ),
      ),
    )
    .orderBy(
      inArray(jobs.kind, barred.lastKinds),
      running,
      sql`${projects.servedAt} nulls first`,
      asc(jobs.queuedAt),
      desc(isStepJob),
    )
    .limit(1);
  const [row] = picked ? await db.select(storedFields).from(tasks).where(eq(tasks.id, picked.taskId)) : [];
  if (!picked || !row) return null;
  const { limitedUntil, ...job } = picked;
  return { job, task: (await readRecord(db, row)).task, limitedUntil: limitedUntil?.toISOString() };
}

/**
 * Gives the job with its lease, or without one if the claim parked the task or made it wait. Refused if another
 * worker was quicker, or has filled the project's or the account's limit.
 */
export async function claimJob(
  db: Db,
  job: Job,
  { lease, ...claim }: Pick<Claim, "worker" | "limitedUntil"> & { lease: string },
): Promise<{ job: Job; task: TaskRecord }> {
  const { kind, ticket } = job;
  let claimed = job;
  const command = { type: "claim", job: { kind, ticket }, ...claim } as const;
  const task = await applyCommand(db, job.taskId, command, async (tx, after) => {
    const isStarted = !isStep(kind) || after.machine.isRunning;
    // The project's variables may have changed since the job was asked for.
    const inputKey = await inputKeyOf(tx, after, job);
    if (isStarted) await takeProjectTurn(tx, { ...job, inputKey });
    if (isStarted) await takeAccountPlace(tx, job);
    const [row] = await tx
      .update(jobs)
      .set({ inputKey, ...(isStarted && { lease, worker: claim.worker }) })
      .where(and(eq(jobs.id, job.id), isNull(jobs.lease)))
      .returning();
    if (!row) throw new Refusal(`Another worker has job ${job.id}.`);
    claimed = { ...job, ...row };
  });
  return { job: claimed, task };
}

/** The project's row stays locked until the claim commits, so two workers cannot both take its last place. */
async function takeProjectTurn(tx: Tx, { project, kind, inputKey, isShared }: Job): Promise<void> {
  const [row] = await tx
    .update(projects)
    .set({ servedAt: sql`clock_timestamp()` })
    .where(eq(projects.id, project))
    .returning({ settings: projects.settings });
  if (
    inputKey !== null &&
    !isShared &&
    (await tx.$count(jobs, and(isRunning, eq(jobs.inputKey, inputKey)))) > 0
  )
    throw new Refusal("A job with the same inputs is running.");
  const limit = isStep(kind) && row?.settings.concurrency;
  if (limit && (await tx.$count(jobs, and(isRunning, isStepJob, eq(jobs.project, project)))) >= limit)
    throw new Refusal(`Project ${project} is running its ${limit} steps.`);
}

/** Locked as the project's row is, and always after it. */
async function takeAccountPlace(tx: Tx, { payer }: Job): Promise<void> {
  if (payer === null) return;
  const [row] = await tx
    .select({ limit: accounts.concurrency })
    .from(accounts)
    .where(eq(accounts.id, payer))
    .for("no key update");
  if (row && (await tx.$count(jobs, and(isRunning, eq(jobs.payer, payer)))) >= row.limit)
    throw new Refusal(`Account ${payer} is running its ${row.limit} agents.`);
}
