import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lstatOrNull, readOrNull, removeTree, writeAtomically } from "./disk.ts";
import { filtersNamedIn, filtersOf, hasFilter, readAttributes, withFilter } from "./filters.ts";
import type { Folder } from "./git-dir.ts";
import { fetchLfsObjects } from "./lfs.ts";
import type { TreeEntry } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { joinPaths, onDisk, splitPaths } from "./paths.ts";
import { git, type Place, tryGit } from "./run.ts";
import type { UserGit } from "./user-git.ts";

// Line endings, ident, encodings and filters make a file differ from its blob, and converting it back need
// not give that blob. So a file is unchanged when it has the bytes that were written, whatever git says.

/** What filters wrote, by blob and path. */
type Smudged = Record<string, { hash: string; stamp: string | null }>;

/** Makes the folder's tracked files those of `tree`. A file whose filter cannot run stays as it is stored. */
export async function writeFiles(
  folder: Folder & Place,
  origin: Origin,
  user: UserGit,
  tree: string,
): Promise<void> {
  const [attributes] = await Promise.all([
    readAttributes(folder, tree, user),
    git(folder, ["read-tree", "--reset", "-u", tree]),
  ]);
  if (attributes === "") return;
  await settle(folder);
  const names = [...filtersNamedIn(attributes)].filter((name) => hasFilter(user, name));
  if (names.length === 0) return;
  const smudged = await readSmudged(folder);
  const files = await listFiles(folder);
  const filters = await filtersOf(folder, pathsOf(files), "index");
  for (const name of names) {
    const stale: TreeEntry[] = [];
    for (const file of files.filter(({ path }) => filters.get(path) === name))
      if (smudged[keyOf(file)]?.stamp !== (await stampOf(folder, file))) stale.push(file);
    const blobs = stale.map(({ oid }) => oid);
    const lacking = name === "lfs" ? await fetchLfsObjects(origin, user, blobs) : new Set();
    const wanted = stale.filter(({ oid }) => !lacking.has(oid));
    if (wanted.length === 0) continue;
    if (!(await rewrite(folder, await withFilter(folder, user, name, { required: false }), wanted)))
      await rewrite(folder, folder, wanted);
    for (const file of wanted) {
      const hash = await hashFile(onDisk(folder.workTree, file.path));
      smudged[keyOf(file)] = { hash, stamp: await stampOf(folder, file) };
    }
    await writeAtomically(smudgedFile(folder), JSON.stringify(smudged));
    await settle(folder);
  }
}

/** Which of these entries of the index still have, in the folder, the bytes that `writeFiles` gives them. */
export async function findUntouched(folder: Folder & Place, files: TreeEntry[]): Promise<Set<string>> {
  const untouched = new Set<string>();
  if (files.length === 0) return untouched;
  const smudged = await readSmudged(folder);
  // In an empty folder git reads the index's attributes, and not the agent's edits of them.
  const originals = join(folder.gitDir, "originals");
  await removeTree(originals);
  await mkdir(originals);
  await git(
    { ...folder, workTree: originals },
    ["checkout-index", "-z", "--stdin"],
    joinPaths(pathsOf(files)),
  );
  for (const file of files) {
    const [now, original] = [onDisk(folder.workTree, file.path), onDisk(originals, file.path)];
    const [stats, originalStats] = await Promise.all([now, original].map(lstatOrNull));
    if (!stats?.isFile()) continue;
    const { hash, stamp } = smudged[keyOf(file)] ?? {};
    const hashes = stamp?.startsWith(`${stats.size} `) ? [hash] : [];
    if (stats.size === originalStats?.size) hashes.push(await hashFile(original));
    if (hashes.length > 0 && hashes.includes(await hashFile(now))) untouched.add(file.path);
  }
  await removeTree(originals);
  return untouched;
}

/** Git skips a file that looks up to date, so each is removed first. */
async function rewrite(folder: Folder, place: Place, files: TreeEntry[]): Promise<boolean> {
  for (const { path } of files) await rm(onDisk(folder.workTree, path), { force: true });
  const args = ["checkout-index", "--force", "-u", "-z", "--stdin"];
  return (await tryGit(place, args, joinPaths(pathsOf(files)))).ok;
}

/**
 * Git converts a file back, and may call it modified, while it is of the same second as the index.
 * Nothing else writes here yet, so the index can be dated the next second.
 */
async function settle(folder: Folder & Place): Promise<void> {
  if ((await tryGit(folder, ["diff-files", "--quiet", "--ignore-submodules=all"])).ok) return;
  // The kernel's clock for files lags by a tick.
  await sleep(1020 - (Date.now() % 1000));
  await utimes(folder.index ?? join(folder.gitDir, "index"), new Date(), new Date());
}

async function listFiles(place: Place): Promise<TreeEntry[]> {
  return splitPaths(await git(place, ["ls-files", "-z", "--stage"])).flatMap((line) => {
    const [, mode, oid, path] = /^(100\d+) (\w+) \d\t(.*)$/s.exec(line) ?? [];
    return mode && oid && path ? { mode, oid, path } : [];
  });
}

async function stampOf(folder: Folder, { path }: TreeEntry): Promise<string | null> {
  const stats = await lstatOrNull(onDisk(folder.workTree, path));
  return stats && `${stats.size} ${stats.ino} ${stats.ctimeMs}`;
}

async function hashFile(path: Buffer): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function readSmudged(folder: Folder): Promise<Smudged> {
  return JSON.parse((await readOrNull(smudgedFile(folder))) ?? "{}");
}

function smudgedFile(folder: Folder): string {
  return join(folder.gitDir, "smudged.json");
}

function keyOf({ oid, path }: TreeEntry): string {
  return `${oid} ${path}`;
}

function pathsOf(files: TreeEntry[]): string[] {
  return files.map(({ path }) => path);
}
