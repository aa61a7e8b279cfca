import { and, desc, eq, inArray, notExists, sql } from "drizzle-orm";
import { unionAll } from "drizzle-orm/pg-core";
import type { Db } from "../database/database.ts";
import { newId } from "./ids.ts";
import { joinParts, splitIntoParts } from "./parts.ts";
import { historyBundles, historyCommits, snapshots, tasks } from "./schema.ts";
import { bundleBase } from "./snapshots.ts";

/** With no bundle, the commits are marked as ones that cannot be kept. Workers may overlap, and save at once. */
export function saveHistory(
  db: Db,
  project: string,
  commits: string[],
  bytes: Uint8Array | null,
): Promise<void> {
  const bundle = newId();
  return db.transaction(async (tx) => {
    const added = await tx
      .insert(historyCommits)
      // In one order, or two savers could deadlock.
      .values(commits.toSorted().map((commit) => ({ project, commit, bundle: bytes && bundle })))
      .onConflictDoNothing()
      .returning({ commit: historyCommits.commit });
    if (added.length === 0 || bytes === null) return;
    for (const part of splitIntoParts(bytes))
      await tx.insert(historyBundles).values({ project, bundle, ...part });
  });
}

/** Those of `commits` that were saved before. */
export async function savedCommits(db: Db, project: string, commits: string[]): Promise<string[]> {
  const rows = await db
    .select({ commit: historyCommits.commit })
    .from(historyCommits)
    .where(and(eq(historyCommits.project, project), inArray(historyCommits.commit, commits)));
  return rows.map(({ commit }) => commit);
}

/** A bundle that holds `commit`. Its prerequisites may be in others. */
export async function readHistoryBundle(db: Db, project: string, commit: string): Promise<Buffer | null> {
  const [{ bundle = null } = {}] = await db
    .select({ bundle: historyCommits.bundle })
    .from(historyCommits)
    .where(and(eq(historyCommits.project, project), eq(historyCommits.commit, commit)));
  if (bundle === null) return null;
  const isOurs = and(eq(historyBundles.project, project), eq(historyBundles.bundle, bundle));
  return joinParts((part) =>
    db
      .select({ bytes: historyBundles.bytes })
      .from(historyBundles)
      .where(and(isOurs, eq(historyBundles.part, part))),
  );
}

/** What tasks and their snapshots build on. Newest first, since saving one of those covers many older ones. */
export function unsavedBases(db: Db, taskId?: string): Promise<{ project: string; commit: string }[]> {
  const isWanted = taskId === undefined ? undefined : eq(tasks.id, taskId);
  const ofTask = sql<string>`${tasks.record} -> 'base' ->> 'commit'`;
  const { project, number } = tasks;
  const bases = unionAll(
    db
      .select({ project, number, base: ofTask.as("base") })
      .from(tasks)
      .where(isWanted),
    db
      .select({ project, number, base: bundleBase.as("base") })
      .from(snapshots)
      .innerJoin(tasks, eq(tasks.id, snapshots.taskId))
      .where(and(isWanted, eq(snapshots.part, 0))),
  ).as("bases");
  const saved = db
    .select()
    .from(historyCommits)
    .where(and(eq(historyCommits.project, bases.project), eq(historyCommits.commit, bases.base)));
  return db
    .select({ project: bases.project, commit: bases.base })
    .from(bases)
    .where(notExists(saved))
    .groupBy(bases.project, sql`${bases.base}`)
    .orderBy(desc(sql`max(${bases.number})`));
}
