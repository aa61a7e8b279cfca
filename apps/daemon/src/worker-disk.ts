import { createHash } from "node:crypto";
import { lstatSync, readlinkSync } from "node:fs";
import { mkdir, readFile, realpath, rename, stat, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { lstatOrNull, removeLargeTree } from "./git/disk.ts";

export type Places = Record<
  "idFile" | "mirrors" | "tasks" | "checks" | "environments" | "tools" | "runs",
  string
>;

const hiddenPart = /\/\./;

/** Where a worker keeps what on its disk. If `tasks` is a link, the folders that go with it are beside its target. */
export function placesOn(disk: string): Places {
  const link = join(disk, "tasks");
  const tasks = lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolve(disk, readlinkSync(link))
    : link;
  return {
    idFile: join(disk, "worker-id"),
    mirrors: join(disk, "mirrors"),
    tasks,
    checks: join(dirname(tasks), "checks"),
    environments: join(dirname(tasks), "environments"),
    tools: join(disk, "tools"),
    runs: join(disk, "runs"),
  };
}

/** In a user's home, for the folders of every worker whose disk is hidden. */
export function visibleFolderIn(home: string): string {
  return join(home, "shonin-folders");
}

/**
 * Programs treat a path with a hidden part, such as `~/.local`, as they would a dotfile: under one, 55 of Express's
 * own tests fail. So the folders in which a project's commands run are moved to where a checkout would be.
 */
export async function unhideFolders(disk: string, home: string): Promise<void> {
  const link = join(disk, "tasks");
  const found = await lstatOrNull(link);
  if (found?.isSymbolicLink())
    return void (await mkdir(placesOn(disk).tasks, { recursive: true, mode: 0o700 }));
  const [realDisk, realHome] = await Promise.all([realpath(disk), realpath(home).catch(() => null)]);
  if (realHome === null || !hiddenPart.test(realDisk) || hiddenPart.test(realHome)) return;
  // Whoever put the state on another disk wants the folders there too.
  if ((await stat(realDisk)).dev !== (await stat(realHome)).dev) return;

  const name = createHash("sha256").update(realDisk).digest("hex").slice(0, 8);
  const tasks = join(visibleFolderIn(realHome), name, "tasks");
  // A service's home may be read-only.
  if ((await mkdir(tasks, { recursive: true, mode: 0o700 }).catch(() => null)) === null) return;
  if (found) await removeLargeTree(tasks).then(() => rename(link, tasks));
  await symlink(tasks, link);
}

/** Empty if no worker has used that disk. */
export async function readWorkerId(disk: string): Promise<string> {
  return (await readFile(placesOn(disk).idFile, "utf8").catch(() => "")).trim();
}
