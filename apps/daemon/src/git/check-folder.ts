import { mkdir, readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { lstatOrNull, removeTree, unlockFolder } from "./disk.ts";
import { borrowMirror, type Folder, installDotGit } from "./git-dir.ts";
import { GITLINK, listTree, type TreeEntry } from "./objects.ts";
import { fromSetting, onDisk, parentsOf } from "./paths.ts";
import { git } from "./run.ts";

/** `keep` names folders and dot files at any depth; `copy` gives paths from the top. */
export type Spared = { keep: string[]; copy: string[] };

type Sweep = {
  root: string;
  files: Set<string>;
  folders: Set<string>;
  submodules: Set<string>;
  keep: string[];
  copy: Set<string>;
};

export async function checkout(check: Folder, commit: string, spared: Spared): Promise<void> {
  const entries = await listTree(check.mirror, commit);
  const index = join(check.gitDir, "index");
  if ((await lstatOrNull(index)) === null) await borrowMirror(check.mirror, check.gitDir, commit);
  await rm(`${index}.lock`, { force: true });
  if (!(await lstatOrNull(check.workTree))?.isDirectory()) {
    await removeTree(check.workTree);
    await mkdir(check.workTree);
  }
  // First, because git takes a file for intact even when it is reached through a symlinked folder.
  await sweepFolder(planSweep(check.workTree, entries, spared), "", false);
  await git(check, ["read-tree", "--reset", "-u", commit]);
  await installDotGit(check, commit, null);
}

/** Undoes changes to tracked files only, and says whether the next `checkout` would remove anything. */
export async function resetTracked(
  check: Folder,
  commit: string,
  spared: Spared,
): Promise<{ hasStrays: boolean }> {
  await git(check, ["read-tree", "--reset", "-u", commit]);
  const excluded = [...spared.keep, ...spared.copy.map((path) => `/${path}`)].map(
    (name) => `--exclude=${name}`,
  );
  const strays = await git(check, [
    "ls-files",
    "-z",
    "--others",
    "--directory",
    "--no-empty-directory",
    ...excluded,
  ]);
  return { hasStrays: strays.length > 0 };
}

function planSweep(root: string, entries: TreeEntry[], { keep, copy }: Spared): Sweep {
  const pathsOf = (some: TreeEntry[]): Set<string> => new Set(some.map(({ path }) => path));
  return {
    root,
    files: pathsOf(entries.filter(({ mode }) => mode !== GITLINK)),
    folders: new Set(entries.flatMap(({ path }) => parentsOf(path))),
    submodules: pathsOf(entries.filter(({ mode }) => mode === GITLINK)),
    keep: keep.map((name) => `/${fromSetting(name)}`),
    copy: new Set(copy.map(fromSetting)),
  };
}

/** `git clean` would leave sockets, a `.git` below the top, read-only folders and what is in submodules. */
async function sweepFolder(sweep: Sweep, prefix: string, isInKept: boolean): Promise<void> {
  const folder = onDisk(sweep.root, prefix);
  await unlockFolder(folder);
  for (const entry of await readdir(folder, { encoding: "latin1", withFileTypes: true })) {
    const path = prefix + entry.name;
    if (sweep.files.has(path) && (entry.isFile() || entry.isSymbolicLink())) continue;
    const target = onDisk(sweep.root, path);
    const mayBeKept = !entry.isFile() || entry.name.startsWith(".");
    const isNamed = mayBeKept && sweep.keep.some((name) => `/${path}`.endsWith(name));
    const isKept = isInKept || isNamed || sweep.copy.has(path);
    if (sweep.folders.has(path) || sweep.submodules.has(path)) {
      await (entry.isDirectory() ? sweepFolder(sweep, `${path}/`, isKept) : removeTree(target));
    } else if (sweep.files.has(path) || (!isKept && (!entry.isDirectory() || entry.name === ".git"))) {
      await removeTree(target);
    } else if (!isKept) {
      await sweepFolder(sweep, `${path}/`, false);
      if ((await readdir(target)).length === 0) await rmdir(target);
    }
  }
}
