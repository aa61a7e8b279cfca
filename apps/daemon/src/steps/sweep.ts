import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { TaskRecord } from "@shonin/core/task/record";
import { isFinished } from "@shonin/core/task/states";
import { openWorkspace } from "../git/workspace.ts";
import type { Services } from "../services.ts";
import { dropBaselinesBefore } from "../store/baselines.ts";
import { findProject } from "../store/projects.ts";
import { findTask, tasksById } from "../store/tasks.ts";
import type { Bench } from "./bench.ts";

/** A task that has just finished may well get a reply, and its folders would take a setup to make again. */
const spared = { count: 5, forMs: 24 * 60 * 60_000 };
const baselinesKeptMs = 30 * 24 * 60 * 60_000;

/** Removes the folders of finished tasks, and old baselines. Snapshots stay in the database. */
export async function sweepFolders(
  { db, repositories, retention }: Services,
  { folders, folderSlots }: Bench,
): Promise<void> {
  await dropBaselinesBefore(db, new Date(Date.now() - baselinesKeptMs));
  await mkdir(folders, { recursive: true });
  const finished = (await tasksById(db, await readdir(folders))).filter(({ state }) => isFinished(state));
  const newestFirst = finished.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const expired = newestFirst.filter((task, rank) => isExpired(task, rank, retention.foldersMs));

  for (const { id, project, base } of expired) {
    const folder = await folderSlots.take(id, 1);
    try {
      if (!isFinished((await findTask(db, id)).state)) continue;
      const mirror = repositories.mirrorOf((await findProject(db, project)).repo);
      await openWorkspace(mirror, join(folders, id), base.commit).remove();
    } finally {
      folder.release();
    }
  }
}

function isExpired({ updatedAt }: TaskRecord, rank: number, keepMs: number | null): boolean {
  const ageMs = Date.now() - Date.parse(updatedAt);
  return keepMs === null ? rank >= spared.count || ageMs > spared.forMs : ageMs > keepMs;
}
