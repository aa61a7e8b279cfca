import { and, eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { snapshots } from "./schema.ts";

export async function saveBundle(db: Db, taskId: string, commit: string, bundle: Uint8Array): Promise<void> {
  await db.insert(snapshots).values({ taskId, commit, bundle }).onConflictDoNothing();
}

export async function readBundle(db: Db, taskId: string, commit: string): Promise<Buffer> {
  const [row] = await db
    .select({ bundle: snapshots.bundle })
    .from(snapshots)
    .where(and(eq(snapshots.taskId, taskId), eq(snapshots.commit, commit)));
  if (!row) throw new Error(`The database holds no snapshot ${commit} of task ${taskId}.`);
  return Buffer.from(row.bundle);
}

export async function listSnapshots(db: Db, taskId: string): Promise<string[]> {
  const rows = await db
    .select({ commit: snapshots.commit })
    .from(snapshots)
    .where(eq(snapshots.taskId, taskId));
  return rows.map((row) => row.commit);
}
