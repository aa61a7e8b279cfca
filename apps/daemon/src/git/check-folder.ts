import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFiles } from "./conversions.ts";
import { lstatInside, lstatOrNull, readOrNull, removeTree, unlockFolder } from "./disk.ts";
import { borrowMirror, type Folder, installDotGit, isGitDir } from "./git-dir.ts";
import { checkOid, GITLINK, listTree, type TreeEntry } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { completeCommit } from "./partial-clone.ts";
import { onDisk, parentsOf, splitPaths, toText } from "./paths.ts";
import { git } from "./run.ts";
import { fetchSubmodules, type Submodule, submoduleFolder } from "./submodules.ts";
import { readUserGit, writeRules } from "./user-git.ts";

type Sweep = {
  root: string;
  files: Set<string>;
  folders: Set<string>;
  submodules: Set<string>;
  /** Submodules that get a checkout of their own. */
  sweptApart: Set<string>;
};

export async function checkout(check: Folder, origin: Origin, commit: string): Promise<void> {
  await completeCommit(origin.remote, checkOid(commit), origin.signal);
  const [user, entries] = await Promise.all([readUserGit(origin), listTree(check.mirror, commit)]);
  const submodules = await fetchSubmodules(origin, user, entries);
  const index = join(check.gitDir, "index");
  // Git does not write a file again because its attributes have changed. Without an index, it writes them all.
  const attributesFile = join(check.gitDir, "attributes.json");
  const attributes = JSON.stringify(entries.filter(({ path }) => /(^|\/)\.gitattributes$/.test(path)));
  if ((await lstatOrNull(index)) === null || (await readOrNull(attributesFile)) !== attributes) {
    await borrowMirror(check.mirror, check.gitDir, commit);
    await writeFile(attributesFile, attributes);
  }
  await rm(`${index}.lock`, { force: true });
  if (!(await lstatOrNull(check.workTree))?.isDirectory()) {
    await removeTree(check.workTree);
    await mkdir(check.workTree);
  }
  // First, because git takes a file for intact even when it is reached through a symlinked folder.
  await sweepFolder(planSweep(check.workTree, entries, submodules), "");
  await writeRules(check.gitDir, user);
  await writeFiles(check, origin, user, commit);
  await installDotGit(check, origin, user, { commit, isOnBranch: false });
  for (const { path, origin: inner } of submodules)
    if (inner) await checkout(submoduleFolder(check, path), inner, inner.base);
}

/** Undoes changes to tracked files, and gives the outermost paths that are not the commit's. */
export async function resetTracked(check: Folder, origin: Origin, commit: string): Promise<string[]> {
  const [user, entries] = await Promise.all([readUserGit(origin), listTree(check.mirror, commit)]);
  await writeFiles(check, origin, user, commit);
  const others = splitPaths(await git(check, ["ls-files", "-z", "--others", "--directory"]));
  const untracked = others.map((path) => toText(path).replace(/\/$/, ""));
  for (const { path, origin: inner } of await fetchSubmodules(origin, user, entries)) {
    const folder = submoduleFolder(check, path);
    if (!(await lstatInside(check.workTree, path))?.isDirectory()) continue;
    const isPlaced = inner && (await isGitDir(folder.gitDir));
    const inside = isPlaced ? await resetTracked(folder, inner, inner.base) : await readdir(folder.workTree);
    untracked.push(...inside.map((each) => `${toText(path)}/${each}`));
  }
  return untracked;
}

function planSweep(root: string, entries: TreeEntry[], submodules: Submodule[]): Sweep {
  const pathsOf = (some: TreeEntry[]): Set<string> => new Set(some.map(({ path }) => path));
  return {
    root,
    files: pathsOf(entries.filter(({ mode }) => mode !== GITLINK)),
    folders: new Set(entries.flatMap(({ path }) => parentsOf(path))),
    submodules: pathsOf(entries.filter(({ mode }) => mode === GITLINK)),
    sweptApart: new Set(submodules.filter(({ origin }) => origin).map(({ path }) => path)),
  };
}

/** `git clean` would leave sockets, a `.git` below the top, read-only folders and what is in submodules. */
async function sweepFolder(sweep: Sweep, prefix: string): Promise<void> {
  const folder = onDisk(sweep.root, prefix);
  await unlockFolder(folder);
  for (const entry of await readdir(folder, { encoding: "latin1", withFileTypes: true })) {
    const path = prefix + entry.name;
    if (sweep.files.has(path) && (entry.isFile() || entry.isSymbolicLink())) continue;
    if (sweep.sweptApart.has(path) && entry.isDirectory()) continue;
    const target = onDisk(sweep.root, path);
    const isTracked = sweep.folders.has(path) || sweep.submodules.has(path);
    await (isTracked && entry.isDirectory() ? sweepFolder(sweep, `${path}/`) : removeTree(target));
  }
}
