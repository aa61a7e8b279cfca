import { and, asc, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { joinParts, splitIntoParts } from "./parts.ts";
import { projects, snapshots, tasks } from "./schema.ts";

/** The first commit that a snapshot's bundle needs. Only part 0 has it. */
export const bundleBase: SQL<string> = sql`substring(encode(substring(${snapshots.bytes} for 200), 'escape') from '\n-([0-9a-f]+)')`;

/** Part 0 is written last, so a snapshot that has it is whole. */
export async function saveBundle(db: Db, taskId: string, commit: string, bundle: Uint8Array): Promise<void> {
  if ((await listSnapshots(db, taskId)).includes(commit)) return;
  await db.delete(snapshots).where(and(eq(snapshots.taskId, taskId), eq(snapshots.commit, commit)));
  for (const part of splitIntoParts(bundle).reverse())
    await db.insert(snapshots).values({ taskId, commit, ...part });
}

async function readBundle(db: Db, taskId: string, commit: string): Promise<Buffer> {
  const bundle = await joinParts((part) =>
    db
      .select({ bytes: snapshots.bytes })
      .from(snapshots)
      .where(and(eq(snapshots.taskId, taskId), eq(snapshots.commit, commit), eq(snapshots.part, part))),
  );
  if (!bundle) throw new Error(`The database holds no snapshot ${commit} of task ${taskId}.`);
  return bundle;
}

/** Whichever of the project's tasks made it: the base of a chained task is another's snapshot. */
export async function findBundle(db: Db, project: string, commit: string): Promise<Buffer | null> {
  const owner = await findOwner(db, project, commit);
  return owner === null ? null : readBundle(db, owner, commit);
}

/** The task that first stored this snapshot. */
export async function findOwner(db: Db, project: string, commit: string): Promise<string | null> {
  const [owner] = await db
    .select({ id: tasks.id })
    .from(snapshots)
    .innerJoin(tasks, eq(tasks.id, snapshots.taskId))
    .where(and(eq(tasks.project, project), eq(snapshots.commit, commit), eq(snapshots.part, 0)))
    // The oldest copy leans only on older ones still, so no two lean on each other.
    .orderBy(asc(snapshots.savedAt))
    .limit(1);
  return owner?.id ?? null;
}

/** Oldest first. */
export async function listSnapshots(db: Db, taskId: string): Promise<string[]> {
  const rows = await db
    .select({ commit: snapshots.commit })
    .from(snapshots)
    .where(and(eq(snapshots.taskId, taskId), eq(snapshots.part, 0)))
    .orderBy(asc(snapshots.savedAt));
  return rows.map((row) => row.commit);
}

/** Newest first. */
export function recentSnapshots(
  db: Db,
  taskId: string,
  count: number,
): Promise<{ base: string; commit: string }[]> {
  return db
    .select({ base: bundleBase, commit: snapshots.commit })
    .from(snapshots)
    .where(and(eq(snapshots.taskId, taskId), eq(snapshots.part, 0)))
    .orderBy(desc(snapshots.savedAt))
    .limit(count);
}

/** Each project's repository, and whether it has a task that is open, or that has changed since `moment`. */
export function listRepositories(
  db: Db,
  moment: Date,
): Promise<{ repo: string; mirror: string | null; isActive: boolean }[]> {
  const isActive = sql<boolean>`coalesce(bool_or(not ${finishedBefore(moment)}), false)`;
  return db
    .select({ repo: projects.repo, mirror: projects.mirror, isActive })
    .from(projects)
    .leftJoin(tasks, eq(tasks.project, projects.id))
    .groupBy(projects.repo, projects.mirror);
}

/** The snapshots of a repository's tasks that finished before `moment`. */
export async function snapshotsBefore(db: Db, repo: string, moment: Date): Promise<string[]> {
  const rows = await db
    .select({ commit: snapshots.commit })
    .from(snapshots)
    .innerJoin(tasks, eq(tasks.id, snapshots.taskId))
    .innerJoin(projects, eq(projects.id, tasks.project))
    .where(and(eq(projects.repo, repo), eq(snapshots.part, 0), finishedBefore(moment)));
  return rows.map((row) => row.commit);
}

function finishedBefore(moment: Date): SQL {
  const changedAt = sql`(${tasks.record} ->> 'updatedAt')::timestamptz`;
  return sql`(${inArray(tasks.state, ["done", "cancelled"])} and ${changedAt} < ${moment.toISOString()})`;
}
