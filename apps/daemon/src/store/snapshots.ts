import { and, asc, eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { snapshots } from "./schema.ts";

/** One row of 100 MiB would hold up every other query, and PGlite never gives memory back. */
const partBytes = 2 ** 20;

/** Part 0 is written last, so a snapshot that has it is whole. */
export async function saveBundle(db: Db, taskId: string, commit: string, bundle: Uint8Array): Promise<void> {
  if ((await listSnapshots(db, taskId)).includes(commit)) return;
  await db.delete(snapshots).where(and(eq(snapshots.taskId, taskId), eq(snapshots.commit, commit)));
  for (let part = Math.ceil(bundle.length / partBytes) - 1; part >= 0; part--) {
    const bytes = bundle.subarray(part * partBytes, (part + 1) * partBytes);
    await db.insert(snapshots).values({ taskId, commit, part, bytes });
  }
}

export async function readBundle(db: Db, taskId: string, commit: string): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  while (true) {
    const [row] = await db
      .select({ bytes: snapshots.bytes })
      .from(snapshots)
      .where(
        and(eq(snapshots.taskId, taskId), eq(snapshots.commit, commit), eq(snapshots.part, parts.length)),
      );
    if (!row) break;
    parts.push(row.bytes);
  }
  if (parts.length === 0) throw new Error(`The database holds no snapshot ${commit} of task ${taskId}.`);
  return Buffer.concat(parts);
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
