import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { LeftOut } from "@shonin/core/api/commit";
import { lstatOrNull } from "./disk.ts";
import {
  filterFailure,
  filtersNamedIn,
  filtersOf,
  hasFilter,
  readAttributes,
  withFilter,
} from "./filters.ts";
import type { Folder } from "./git-dir.ts";
import type { TreeEntry } from "./objects.ts";
import { joinPaths, onDisk, toText } from "./paths.ts";
import { git, type Place, tryGit } from "./run.ts";
import type { UserGit } from "./user-git.ts";

const ADD = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];

/** Adds files through the user's filters. Gives those that it left out, lest they be committed in the clear. */
export async function stageFiles(
  place: Folder & Place,
  user: UserGit,
  base: string,
  paths: string[],
): Promise<LeftOut[]> {
  if (paths.length === 0) return [];
  const [filters, attributes] = await Promise.all([
    filtersOf(place, paths, "folder"),
    readAttributes(place, base, user),
  ]);
  const known = filtersNamedIn(attributes);
  const inBase = known.size === 0 ? new Map<string, string>() : await filtersInBase(place, base, paths);

  const leftOut: LeftOut[] = [];
  const groups = new Map<string | undefined, string[]>();
  for (const path of paths) {
    // Git never filters a symlink.
    const isFiltered =
      (filters.has(path) || inBase.has(path)) && (await lstatOrNull(onDisk(place.workTree, path)))?.isFile();
    const [name, before] = isFiltered ? [filters.get(path), inBase.get(path)] : [];
    // Taking a file out of Git LFS gives nothing away.
    if (before !== undefined && before !== name && before !== "lfs") {
      leftOut.push({ path, reason: `the task's .gitattributes takes it out of the git filter "${before}"` });
    } else {
      const group = groups.get(name) ?? [];
      groups.set(name, group);
      group.push(path);
    }
  }
  for (const [name, group] of groups) {
    if (name !== undefined && hasFilter(user, name)) await addFiltered(place, user, name, group);
    else if (name !== undefined && (known.has(name) || /^(lfs$|git-crypt)/.test(name)))
      throw filterFailure(group[0] ?? "", name, "is not configured.");
    // A name that only the task uses is no filter of the user's, and git ignores it.
    else await updateIndex(place, group, []);
  }
  return leftOut;
}

/** Unlike `git add`, this never enters a nested repository, and keeps files that are tracked but ignored. */
export async function updateIndex(place: Place, present: string[], deleted: string[]): Promise<void> {
  if (deleted.length > 0)
    await git(place, ["update-index", "--force-remove", "-z", "--stdin"], joinPaths(deleted));
  if (present.length > 0) await git(place, ADD, joinPaths(present));
}

/** Changes modes without reading the files. */
export async function stageModes(place: Place, entries: TreeEntry[]): Promise<void> {
  const lines = entries.map(({ mode, oid, path }) => `${mode} ${oid}\t${path}`);
  if (lines.length > 0) await git(place, ["update-index", "-z", "--index-info"], joinPaths(lines));
}

async function addFiltered(
  place: Folder & Place,
  user: UserGit,
  name: string,
  paths: string[],
): Promise<void> {
  const { ok, stderr } = await tryGit(
    await withFilter(place, user, name, { required: true }),
    ADD,
    joinPaths(paths),
  );
  if (ok) return;
  const failed = paths.find((path) => stderr.includes(`fatal: ${toText(path)}: `)) ?? paths[0] ?? "";
  // Git repeats the command, which may hold a password.
  const said = stderr.split("\n").filter((line) => !/^error: .*(external filter|subprocess) '/.test(line));
  throw filterFailure(failed, name, `failed:\n${said.join("\n")}`);
}

async function filtersInBase(folder: Folder, base: string, paths: string[]): Promise<Map<string, string>> {
  const place = { ...folder, index: join(folder.gitDir, "base.index") };
  await rm(`${place.index}.lock`, { force: true });
  await git(place, ["read-tree", base]);
  return filtersOf(place, paths, "index");
}
