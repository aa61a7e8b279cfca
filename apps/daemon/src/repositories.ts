import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Db } from "./database/database.ts";
import { type Mirror, openMirror } from "./git/mirror.ts";
import { findProject } from "./store/projects.ts";
import { listSnapshots, readBundle } from "./store/snapshots.ts";
import { findTask } from "./store/tasks.ts";

export type Repositories = {
  mirrorOf(repo: string): Mirror;
  /** The mirror of a task's project, holding its base and `commit`. Mirrors are a cache: this refills one. */
  mirrorWith(task: TaskRecord, commit: string | null): Promise<Mirror>;
};

export function createRepositories(folder: string, db: Db): Repositories {
  function mirrorOf(repo: string): Mirror {
    const name = createHash("sha256").update(repo).digest("hex").slice(0, 16);
    return openMirror(join(folder, `${name}.git`), repo);
  }

  async function mirrorWith(task: TaskRecord, commit: string | null): Promise<Mirror> {
    const mirror = mirrorOf((await findProject(db, task.project)).repo);
    if (await mirror.has(commit ?? task.base.commit)) return mirror;
    // The base of a chained task is a snapshot of the one before, whose branch may be gone.
    if (task.after !== null && (await listSnapshots(db, task.after)).includes(task.base.commit))
      await mirrorWith(await findTask(db, task.after), task.base.commit);
    if (!(await mirror.has(task.base.commit))) {
      if (mirror.localFolder !== null && !existsSync(mirror.localFolder)) {
        throw new Error(
          `${mirror.localFolder} is not on ${hostname()}. Workers on other machines need a project whose repository is a URL.`,
        );
      }
      await mirror.fetch();
      await mirror.resolveBase(task.base.commit);
      await mirror.pin(pinName(task.base.commit), task.base.commit);
    }
    if (commit !== null) await mirror.unbundle(await readBundle(db, task.id, commit), pinName(commit));
    return mirror;
  }

  return { mirrorOf, mirrorWith };
}

/** A pinned commit is safe from git's garbage collection. */
export function pinName(commit: string): string {
  return `commits/${commit}`;
}
