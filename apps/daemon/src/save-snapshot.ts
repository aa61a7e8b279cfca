import type { TaskRecord } from "@shonin/core/task/record";
import { pinName, snapshotPin } from "./repositories.ts";
import type { Runtime } from "./runtime.ts";
import { findProject } from "./store/projects.ts";
import { recentSnapshots, saveBundle } from "./store/snapshots.ts";

/** With the base, this fits the ten trees in which git looks for something to make a delta against. */
const mostLeanedOn = 8;

/** Stores a commit of this process's mirror, so that every other process can have it. Only what is new is stored. */
export async function saveSnapshot(
  { db, repositories }: Runtime,
  task: TaskRecord,
  base: string,
  commit: string,
): Promise<void> {
  const mirror = repositories.mirrorOf(await findProject(db, task.project));
  if (base !== task.base.commit) await mirror.pin(pinName(base), base);
  await repositories.keepBase(task.project, base);
  const recent = await recentSnapshots(db, task.id, mostLeanedOn);
  if (recent.some((each) => each.commit === commit)) return;
  const held = await mirror.pinned(recent.map((each) => snapshotPin(each.commit)));
  const earlier = recent.filter((each) => each.commit !== base && held.includes(snapshotPin(each.commit)));
  await saveBundle(db, task.id, commit, await mirror.bundle(base, commit, earlier));
  await mirror.pin(snapshotPin(commit), commit);
}
