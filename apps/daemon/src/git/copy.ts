import { constants, copyFile, mkdir, readdir, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join, posix } from "node:path";
import { lstatOrNull, readOrNull, removeTree, writeAtomically } from "./disk.ts";
import { GitError } from "./errors.ts";
import type { Folder } from "./git-dir.ts";
import { fromSetting, parentsOf } from "./paths.ts";

/** Copies files, or whole folders, from `repo`. Gives back the paths that are not there. */
export async function copyFiles(repo: string | null, paths: string[], folder: string): Promise<string[]> {
  const source = repo === null ? null : await realpath(repo).catch(() => null);
  const missing: string[] = [];
  for (const path of paths) {
    const relative = checkPath(path);
    if (source === null || !(await copyEntry(source, relative, folder))) missing.push(path);
  }
  return missing;
}

/** So that discarding the agent's changes spares these, whenever they were copied. */
export async function recordCopied(agent: Folder, paths: string[]): Promise<void> {
  const all = new Set([...(await listCopied(agent)), ...paths.map(fromSetting)]);
  await writeAtomically(join(agent.gitDir, "copied.json"), JSON.stringify([...all]));
}

export async function listCopied(agent: Folder): Promise<string[]> {
  return JSON.parse((await readOrNull(join(agent.gitDir, "copied.json"))) ?? "[]");
}

function checkPath(path: string): string {
  const relative = posix.normalize(path).replace(/\/$/, "");
  if (isAbsolute(path) || path.includes("\0") || /(^|\/)(\.|\.\.|\.git)(\/|$)/i.test(relative))
    throw new GitError(
      `copy takes paths inside the repository and outside .git, such as ".env"; got ${JSON.stringify(path)}.`,
    );
  return relative;
}

async function copyEntry(source: string, path: string, folder: string): Promise<boolean> {
  const from = await realpath(join(source, path)).catch(() => null);
  if (from === null) return false;
  if (!from.startsWith(`${source}/`))
    throw new GitError(
      `${path} is a symlink that leads out of ${source}. Put the file itself there, or take it out of copy.`,
    );
  const stats = await stat(from);
  if (stats.isDirectory()) {
    for (const name of await readdir(from))
      if (name !== ".git") await copyEntry(source, `${path}/${name}`, folder);
    return true;
  }
  if (!stats.isFile()) return false;
  for (const parent of parentsOf(path))
    if ((await lstatOrNull(join(folder, parent)))?.isDirectory() === false)
      throw new GitError(
        `Cannot copy ${path}: in ${folder}, ${parent} is a symlink or a file. Name the file's real path in copy.`,
      );
  const to = join(folder, path);
  await mkdir(dirname(to), { recursive: true });
  await removeTree(to);
  await copyFile(from, to, constants.COPYFILE_EXCL);
  return true;
}
