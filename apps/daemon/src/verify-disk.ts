import { createHash } from "node:crypto";
import { access, constants, mkdir, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { standInHome } from "@shonin/host/home";
import { acquireLock, type Lock, LockHeldError } from "@shonin/host/lock/lock";
import { lstatOrNull, removeLargeTree } from "./git/disk.ts";
import { pathsIn } from "./workspace/environments.ts";

export type VerifyDisk = Lock & { path: string; mirror: string };

/** As long as an environment is trusted. Starting afresh then also drops the old commits and mutants. */
const lifetimeMs = 7 * 24 * 60 * 60_000;
const keptDisks = 8;
const retryMs = 250;

/**
 * The state folder is usually under `~/.local`, and some tests fail anywhere under a hidden folder: Express serves
 * no file from one. So unless SHONIN_HOME says where, a private folder in `temporary` stands in, if one can be had.
 */
export async function chooseVerifyHome(
  home: string,
  env: NodeJS.ProcessEnv,
  temporary?: string,
): Promise<string> {
  const path = standInHome(home, env, temporary);
  if (path === null) return home;
  const uid = process.getuid?.();
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    const stats = await lstatOrNull(path);
    if (!stats?.isDirectory() || stats.uid !== uid || (stats.mode & 0o077) !== 0) return home;
    // It may be mounted noexec.
    await writeFile(join(path, "probe"), "", { mode: 0o700 });
    await access(join(path, "probe"), constants.X_OK);
    return path;
  } catch {
    return home;
  }
}

/**
 * A repository's own folder for `shonin verify`, apart from all that a daemon uses. A second call waits for the
 * first, since a project's tests may need a port or a database to themselves.
 */
export async function claimVerifyDisk(
  home: string,
  gitDir: string,
  signal: AbortSignal,
  onWait: (pid: number) => void,
): Promise<VerifyDisk> {
  await mkdir(join(home, "verify"), { recursive: true, mode: 0o700 });
  const shelf = await realpath(join(home, "verify"));
  const name = createHash("sha256").update(gitDir).digest("hex").slice(0, 16);
  const path = join(shelf, name);
  let lock = await tryLock(path);
  if (typeof lock === "number") onWait(lock);
  while (typeof lock === "number") {
    await sleep(retryMs, null, { signal });
    lock = await tryLock(path);
  }
  if (await hasExpired(path)) await removeDisk(path);
  if ((await mkdir(path, { recursive: true })) !== undefined) await writeFile(join(path, "made"), "");
  await writeFile(join(path, "used"), "");
  await collectDisks(shelf);
  return { path, mirror: join(path, "mirrors", `${name}.git`), release: lock.release };
}

async function collectDisks(shelf: string): Promise<void> {
  const paths = (await pathsIn(shelf)).filter((path) => /\/[0-9a-f]{16}$/.test(path));
  const disks = await Promise.all(paths.map(async (path) => ({ path, idleMs: await ageOf(path, "used") })));
  for (const [rank, { path }] of disks.sort((a, b) => a.idleMs - b.idleMs).entries()) {
    if (rank < keptDisks && !(await hasExpired(path))) continue;
    const lock = await tryLock(path);
    if (typeof lock !== "number") await removeDisk(path).finally(lock.release);
  }
}

/** The lock, or the id of the process that has it. */
function tryLock(disk: string): Promise<Lock | number> {
  return acquireLock(`${disk}.lock`).catch((error: unknown) => {
    if (error instanceof LockHeldError) return error.pid;
    throw error;
  });
}

/** `made` goes first, so that a disk which is half removed counts as expired. */
async function removeDisk(disk: string): Promise<void> {
  await removeLargeTree(join(disk, "made"));
  await removeLargeTree(disk);
}

async function hasExpired(disk: string): Promise<boolean> {
  return (await ageOf(disk, "made")) > lifetimeMs;
}

async function ageOf(disk: string, stamp: "made" | "used"): Promise<number> {
  return Date.now() - ((await lstatOrNull(join(disk, stamp)))?.mtimeMs ?? 0);
}
