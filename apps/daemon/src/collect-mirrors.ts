import { renameSync } from "node:fs";
import { readdir, utimes } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Db } from "./database/database.ts";
import { lstatOrNull, readOrNull, removeTree } from "./git/disk.ts";
import { despiteLocks, inTurn } from "./git/locks.ts";
import type { Mirror } from "./git/mirror.ts";
import { listRemote } from "./git/remote.ts";
import { git, gitFailure, gitLine, tryGit } from "./git/run.ts";
import type { Logger } from "./logger.ts";
import type { MirrorPlace } from "./repositories.ts";
import { unsavedBases } from "./store/history.ts";
import { listRepositories, snapshotsBefore } from "./store/snapshots.ts";
import { placesOn } from "./worker-disk.ts";

/** By a mirror's path. No other process has these mirrors. Whoever wants one waits for `collecting`. */
export type MirrorUse = {
  startedAt: number;
  usedAt: Map<string, number>;
  collecting: Map<string, Promise<unknown>>;
};

type Mirrors = {
  folder: string;
  db: Db;
  log: Pick<Logger, "warn">;
  use: MirrorUse;
  open(place: MirrorPlace): Mirror;
};

const hourMs = 60 * 60_000;
const keptMs = 30 * 24 * hourMs;
/** A pooled check folder is reset before each use, so only one that may be running a job counts. */
const checkFolderMs = 24 * hourMs;

/**
 * Removes the mirrors of no project and of long idle ones. From the others it drops the snapshots of long-finished
 * tasks. Git cannot know what a folder that borrows a mirror needs, so such a mirror is left alone.
 */
export async function collectMirrors(mirrors: Mirrors, now: number, signal?: AbortSignal): Promise<void> {
  const { folder, db, log, use, open } = mirrors;
  const isQuiet = (path: string): boolean => now - (use.usedAt.get(path) ?? use.startedAt) > hourMs;
  const paths = (await namesIn(folder)).map((name) => resolve(folder, name)).filter(isQuiet);
  if (paths.length === 0) return;
  const before = new Date(now - keptMs);
  const [borrowed, repositories] = await Promise.all([
    listBorrowed(dirname(folder), now),
    listRepositories(db, before),
  ]);

  async function collect(path: string): Promise<void> {
    const owner = repositories.find((each) => open(each).path === path);
    // A draft of a mirror has a name of its own, and a first fetch may take long.
    const ageMs = now - ((await lstatOrNull(path))?.mtimeMs ?? now);
    const isUnwanted = owner
      ? !owner.isActive && ageMs > keptMs && (await canRefill(db, open(owner), signal))
      : ageMs > hourMs;
    const pins =
      owner && !isUnwanted ? await pinsOf(path, await snapshotsBefore(db, owner.repo, before)) : [];
    // Nothing is awaited between this look and the next step, so no work can start on the mirror unseen.
    if (!isQuiet(path)) return;
    if (isUnwanted) {
      renameSync(path, `${path}.old`);
      await removeTree(`${path}.old`);
    } else if (pins.length > 0) {
      const pruning = inTurn(path, () => prune(path, pins));
      use.collecting.set(
        path,
        pruning.catch(() => {}),
      );
      await pruning;
    }
  }

  for (const path of paths.filter((each) => !borrowed.has(each))) {
    if (signal?.aborted) return;
    await collect(path).catch((err: unknown) => log.warn({ err, path }, "A mirror could not be collected"));
  }
}

/** The mirrors that folders read their objects from, as the server's own git directories name them. */
async function listBorrowed(disk: string, now: number): Promise<Set<string>> {
  const { tasks, checks } = placesOn(disk);
  const borrowed = new Set<string>();

  async function search(folder: string, depth: number, isInUse: (ageMs: number) => boolean): Promise<void> {
    const names = await namesIn(folder);
    if (!names.includes("git")) {
      if (depth > 0) for (const name of names) await search(join(folder, name), depth - 1, isInUse);
      return;
    }
    for (const name of await namesIn(join(folder, "git"))) {
      const gitDir = join(folder, "git", name);
      const objects = await readOrNull(join(gitDir, "objects/info/alternates"));
      const changedAt = (await lstatOrNull(gitDir))?.mtimeMs ?? now;
      if (objects && isInUse(now - changedAt)) borrowed.add(dirname(objects.split("\n")[0] ?? ""));
    }
  }

  await search(tasks, 2, () => true);
  await search(checks, 2, (ageMs) => ageMs < checkFolderMs);
  return borrowed;
}

/** The mirror may be the last copy of a repository that is gone, or of a base that the database lacks. */
async function canRefill(db: Db, mirror: Mirror, signal?: AbortSignal): Promise<boolean> {
  for (const { commit } of await unsavedBases(db)) if (await mirror.has(commit)) return false;
  return listRemote(mirror.remote, signal).then(
    () => true,
    () => false,
  );
}

/** Every pin ends in its commit's id. A base stays pinned, since the database may hold only part of its history. */
async function pinsOf(gitDir: string, snapshots: string[]): Promise<string[]> {
  if (snapshots.length === 0) return [];
  const expired = new Set(snapshots);
  const refs = await gitLine({ gitDir }, ["for-each-ref", "--format=%(refname)", "refs/shonin"]);
  return refs.split("\n").filter((ref) => expired.has(ref.slice(ref.lastIndexOf("/") + 1)));
}

async function prune(gitDir: string, pins: string[]): Promise<void> {
  const args = ["update-ref", "--stdin"];
  const deletions = pins.map((ref) => `delete ${ref}\n`).join("");
  const { ok, stderr } = await despiteLocks(gitDir, () => tryGit({ gitDir }, args, deletions));
  if (!ok) throw gitFailure({ gitDir }, args, stderr);
  // `hasCommit` forgets what it has seen when the config is touched.
  await git({ gitDir }, ["gc", "--quiet", "--prune=now"]).finally(() =>
    utimes(join(gitDir, "config"), new Date(), new Date()),
  );
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return [];
    throw error;
  });
}
