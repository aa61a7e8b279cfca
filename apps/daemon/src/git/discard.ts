import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { enterAgentFolder, scratchIndex } from "./agent-folder.ts";
import { writeFiles } from "./conversions.ts";
import { listCopied } from "./copy.ts";
import { copyIndex, lstatInside, removeTree } from "./disk.ts";
import { GitError } from "./errors.ts";
import { type Folder, isGitDir } from "./git-dir.ts";
import { listTree } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { isWithin, joinPaths, onDisk, parentsOf, splitPaths } from "./paths.ts";
import { git, gitLine } from "./run.ts";
import { readAgentWork, recordSnapshot } from "./setup-record.ts";
import { fetchSubmodules, submoduleFolder } from "./submodules.ts";
import { readUserGit, type UserGit } from "./user-git.ts";

const MAX_ROUNDS = 20;

export async function discardChanges(agent: Folder, origin: Origin, commit: string): Promise<void> {
  const [user, entries] = await Promise.all([readUserGit(origin), listTree(agent.mirror, commit)]);
  await discardOwn(agent, origin, user, commit);
  for (const { path, origin: inner } of await fetchSubmodules(origin, user, entries)) {
    const folder = submoduleFolder(agent, path);
    if (inner && (await isGitDir(folder.gitDir)) && (await lstatInside(agent.workTree, path))?.isDirectory())
      await discardChanges(folder, inner, inner.base);
  }
}

async function discardOwn(agent: Folder, origin: Origin, user: UserGit, commit: string): Promise<void> {
  const start = await enterAgentFolder(agent);
  const target = await treeWithSetup(agent, start, commit);
  const copied = new Set(await listCopied(agent));
  const scratch = { ...agent, index: scratchIndex(agent) };
  await copyIndex(join(agent.gitDir, "index"), scratch.index);
  // A new .gitignore hides other new files until it is removed, so this takes more than one round.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    await writeFiles(scratch, origin, user, target);
    const { untracked, forced, nested } = await readAgentWork(scratch);
    const strays = [...untracked, ...forced, ...nested].filter((path) => !isWithin(path, copied));
    if (strays.length === 0) return recordSnapshot(agent, commit);
    for (const path of strays) await removeWithEmptyParents(agent.workTree, path);
  }
  throw new GitError(
    `New files keep appearing in ${agent.workTree}. Stop what writes there, then try again.`,
  );
}

/** The tree of `commit`, with setup's changes wherever `commit` has none of its own. */
async function treeWithSetup(agent: Folder, start: string, commit: string): Promise<string> {
  const fields = splitPaths(await git(agent, ["diff-tree", "-r", "-z", "--raw", start, commit]));
  const entries: string[] = [];
  for (let position = 0; position < fields.length; position += 2) {
    const [, mode, , oid] = (fields[position] ?? "").split(" ");
    entries.push(`${mode} ${oid}\t${fields[position + 1]}`);
  }
  const scratch = { ...agent, index: scratchIndex(agent) };
  await copyIndex(join(agent.gitDir, "index"), scratch.index);
  await git(scratch, ["update-index", "-z", "--index-info"], joinPaths(entries));
  return gitLine(scratch, ["write-tree"]);
}

async function removeWithEmptyParents(folder: string, path: string): Promise<void> {
  await removeTree(onDisk(folder, path));
  for (const parent of parentsOf(path).reverse()) await rmdir(onDisk(folder, parent)).catch(() => {});
}
