import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { removeLargeTree } from "./git/disk.ts";
import { inTurn } from "./git/locks.ts";
import { type Repeating, repeat } from "./repeat.ts";
import { mirrorNameOf } from "./repositories.ts";
import type { Runtime } from "./runtime.ts";
import { listAllProjects } from "./store/projects.ts";
import { listRemovals } from "./store/remove-project.ts";
import { placesOn } from "./worker-disk.ts";

/** For a removal that was missed, or a job that was still stopping. */
const againAfterMs = 5 * 60_000;

export function startClearingRemoved(runtime: Runtime): Repeating {
  const warn = (err: unknown): void =>
    runtime.log.warn({ err }, "A removed project's files could not be cleared");
  const unsubscribe = runtime.notifications.subscribe((item) => {
    if (item?.kind === "removal") clearRemoved(runtime).catch(warn);
  });
  const chore = repeat(againAfterMs, () => clearRemoved(runtime), warn);
  return {
    stop() {
      unsubscribe();
      return chore.stop();
    },
  };
}

/** Takes the folders, environments and mirrors of removed projects off this process's disk. */
export function clearRemoved({ db, disk }: Runtime): Promise<void> {
  return inTurn(`${disk} removals`, async () => {
    const removals = await listRemovals(db);
    if (removals.length === 0) return;
    const places = placesOn(disk);
    const gone = new Set(removals.flatMap(({ tasks }) => tasks));
    await removeWhere(places.tasks, (name) => gone.has(name));

    // Two projects of one repository may share a mirror.
    const inUse = (await listAllProjects(db)).map(mirrorNameOf);
    const unused = removals.flatMap(({ mirror }) => (inUse.includes(mirror) ? [] : mirror));
    const isUnused = (name: string): boolean => unused.some((mirror) => name.startsWith(mirror));
    for (const folder of [places.mirrors, places.checks, places.environments])
      await removeWhere(folder, isUnused);
  });
}

async function removeWhere(folder: string, isGone: (name: string) => boolean): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const name of names.filter(isGone)) await removeLargeTree(join(folder, name));
}
