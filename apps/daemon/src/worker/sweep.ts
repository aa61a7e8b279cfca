import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { TaskRecord } from "@shonin/core/task/record";
import { isFinished } from "@shonin/core/task/states";
import { inTurn } from "../git/locks.ts";
import { openWorkspace } from "../git/workspace.ts";
import { readAgentFolder } from "../read-agent-folder.ts";
import type { Runtime } from "../runtime.ts";
import { saveSnapshot } from "../save-snapshot.ts";
import { findProject } from "../store/projects.ts";
import { dropOldResults } from "../store/results.ts";
import { findTask, tasksById } from "../store/tasks.ts";
import { collectCheckFolders } from "../workspace/check-folder.ts";
import { collectEnvironments } from "../workspace/environments.ts";
import type { Host } from "../workspace/host.ts";
import { lockOf } from "./run-job.ts";

/** A task that has just finished may well get a reply, and its folder holds what no snapshot does. */
const spared = { count: 5, forMs: 24 * 60 * 60_000 };

/** Removes the folders of finished tasks, and what no run has needed for long. Snapshots stay in the database. */
export async function sweepDisk(runtime: Runtime, host: Host): Promise<void> {
  const { db, retention, log } = runtime;
  const { tasks: folders } = host.places;
  await mkdir(folders, { recursive: true });
  const finished = (await tasksById(db, await readdir(folders))).filter(({ state }) => isFinished(state));
  const newestFirst = finished.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const expired = newestFirst.filter((task, rank) => isExpired(task, rank, retention.foldersMs));

  for (const { id } of expired)
    await inTurn(lockOf(id), () => removeFolders(runtime, id, join(folders, id))).catch((err: unknown) =>
      log.warn({ err, task: id }, "A task's folders could not be removed"),
    );
  await collectCheckFolders(host);
  await collectEnvironments(host.places);
  await dropOldResults(db);
}

async function removeFolders(runtime: Runtime, id: string, root: string): Promise<void> {
  const { db, repositories } = runtime;
  const task = await findTask(db, id);
  if (!isFinished(task.state)) return;
  const mirror = repositories.mirrorOf(await findProject(db, task.project));
  const workspace = openWorkspace(mirror, root, task.base.commit);
  // A person worked there, and cancelled the task before any job had stored that.
  if (task.machine.isTakenOver && existsSync(workspace.agentFolder)) {
    await repositories.mirrorWith(task, task.commit);
    const { commit } = await readAgentFolder({ task, workspace, mirror });
    await saveSnapshot(runtime, task, task.base.commit, commit);
  }
  await workspace.remove();
}

function isExpired({ updatedAt }: TaskRecord, rank: number, keepMs: number | null): boolean {
  const ageMs = Date.now() - Date.parse(updatedAt);
  return keepMs === null ? rank >= spared.count || ageMs > spared.forMs : ageMs > keepMs;
}
