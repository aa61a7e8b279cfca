import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { TaskRecord } from "@shonin/core/task/record";
import { prerequisitesOf } from "@shonin/core/text/bundle-header";
import { collectMirrors, type MirrorUse } from "./collect-mirrors.ts";
import type { Db } from "./database/database.ts";
import { bundle, bundleHistory, readIncrement } from "./git/bundle.ts";
import { GitError } from "./git/errors.ts";
import { type Mirror, openMirror } from "./git/mirror.ts";
import type { Logger } from "./logger.ts";
import { readHistoryBundle, savedCommits, saveHistory, unsavedBases } from "./store/history.ts";
import { findProject } from "./store/projects.ts";
import { findBundle } from "./store/snapshots.ts";

/** A repository, and the name of its mirror if that is not the usual one. */
export type MirrorPlace = { repo: string; mirror?: string | null };

export type Repositories = {
  mirrorOf(place: MirrorPlace): Mirror;
  /** The mirror of a task's project, holding its base and `commit`. Mirrors are a cache: this refills one. */
  mirrorWith(task: TaskRecord, commit: string | null): Promise<Mirror>;
  /** A snapshot of any task of the project, as a git bundle that needs only its base. Null if there is none. */
  wholeBundle(project: string, commit: string): Promise<Buffer | null>;
  /** Copies a base from the mirror to the database, in case the repository rewrites it. It never rejects. */
  keepBase(project: string, commit: string): Promise<void>;
  /** The same for every base that this process's mirrors have. Default: of every task. */
  keepBases(taskId?: string): Promise<void>;
  /** Frees what no work uses. `now` stands in for the clock. */
  collectMirrors(signal?: AbortSignal, now?: number): Promise<void>;
};

export function createRepositories(folder: string, db: Db, log: Pick<Logger, "warn">): Repositories {
  const use: MirrorUse = { startedAt: Date.now(), usedAt: new Map(), collecting: new Map() };

  function open(place: MirrorPlace): Mirror {
    return openMirror(join(folder, `${mirrorNameOf(place)}.git`), place.repo);
  }

  function mirrorOf(place: MirrorPlace): Mirror {
    const mirror = open(place);
    use.usedAt.set(mirror.path, Date.now());
    return mirror;
  }

  async function mirrorOfProject(project: string): Promise<Mirror> {
    const mirror = mirrorOf(await findProject(db, project));
    await use.collecting.get(mirror.path);
    return mirror;
  }

  async function mirrorWith({ project, base }: TaskRecord, commit: string | null): Promise<Mirror> {
    const mirror = await mirrorOfProject(project);
    const { bring } = refiller(db, project, mirror);
    await bring(base.commit);
    if (commit !== null) await bring(commit);
    await keepBase(project, base.commit);
    return mirror;
  }

  async function wholeBundle(project: string, commit: string): Promise<Buffer | null> {
    const stored = await findBundle(db, project, commit);
    const increment = stored && readIncrement(stored);
    if (!increment) return stored;
    const mirror = await mirrorOfProject(project);
    await refiller(db, project, mirror).bringSnapshot(commit);
    return bundle(mirror.path, { base: increment.base, commit }, [], Number.POSITIVE_INFINITY);
  }

  async function keepBase(project: string, commit: string): Promise<void> {
    const findSaved = (commits: string[]): Promise<string[]> => savedCommits(db, project, commits);
    try {
      if ((await findSaved([commit])).length > 0) return;
      const mirror = await mirrorOfProject(project);
      if (!(await mirror.has(commit))) return;
      const { commits, bytes } = await bundleHistory(mirror.path, commit, findSaved);
      await saveHistory(db, project, commits, bytes);
    } catch (err) {
      log.warn({ err, project, commit }, "A base could not be stored yet");
    }
  }

  async function keepBases(taskId?: string): Promise<void> {
    for (const { project, commit } of await unsavedBases(db, taskId)) await keepBase(project, commit);
  }

  return {
    mirrorOf,
    mirrorWith,
    wholeBundle,
    keepBase,
    keepBases,
    collectMirrors: (signal, now = Date.now()) => collectMirrors({ folder, db, log, open, use }, now, signal),
  };
}

export function mirrorNameOf({ repo, mirror }: MirrorPlace): string {
  return mirror ?? createHash("sha256").update(repo).digest("hex").slice(0, 16);
}

/** A pinned commit is safe from git's garbage collection. */
export function pinName(commit: string): string {
  return `commits/${commit}`;
}

/** Says that the mirror has all that the stored snapshot holds. A fetch of its branch brings no LFS objects. */
export function snapshotPin(commit: string): string {
  return `snapshots/${commit}`;
}

type Refiller = Record<"bring" | "bringSnapshot", (commit: string) => Promise<void>>;

/** Brings a commit from wherever it still is: a task's snapshot, the repository, or the stored history. */
function refiller(db: Db, project: string, mirror: Mirror): Refiller {
  const asked = new Set<string>();
  const unbundled = new Set<string>();
  let fetching: Promise<void> | undefined;

  async function bring(commit: string): Promise<void> {
    if (asked.has(commit) || (await mirror.has(commit))) return;
    asked.add(commit);
    await bringSnapshot(commit);
    if (!(await mirror.has(commit))) {
      fetching ??= fetchRepository(mirror);
      await fetching;
    }
    if (!(await mirror.has(commit))) {
      const history = await readHistoryBundle(db, project, commit);
      await (history ? take(history, `unbundled/${commit}`) : fetchById(mirror, commit));
    }
    await mirror.pin(pinName(commit), commit);
  }

  async function bringSnapshot(commit: string): Promise<void> {
    if (unbundled.has(commit)) return;
    unbundled.add(commit);
    if ((await mirror.pinned([snapshotPin(commit)])).length > 0) return;
    const stored = await findBundle(db, project, commit);
    if (stored) await take(stored, snapshotPin(commit));
  }

  async function take(bytes: Buffer, pin: string): Promise<void> {
    for (const earlier of readIncrement(bytes)?.earlier ?? []) await bringSnapshot(earlier);
    for (const needed of prerequisitesOf(bytes)) await bring(needed);
    await mirror.unbundle(bytes, pin);
  }

  return { bring, bringSnapshot };
}

async function fetchRepository(mirror: Mirror): Promise<void> {
  if (mirror.localFolder !== null && !existsSync(mirror.localFolder)) {
    throw new Error(
      `${mirror.localFolder} is not on ${hostname()}. If it has moved, say where with \`shonin project set --repo\`. Workers on other machines need a project whose repository is a URL.`,
    );
  }
  await mirror.fetch();
}

async function fetchById(mirror: Mirror, commit: string): Promise<void> {
  await mirror.resolveBase(commit).catch((cause: unknown) => {
    if (!(cause instanceof GitError)) throw cause;
    throw new GitError(
      `The task builds on commit ${commit}, which the repository no longer gives, and the database has no copy. Push it to any branch from a clone that has it, then try again.`,
      { cause },
    );
  });
}
