import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeFiles } from "./conversions.ts";
import { lstatOrNull, readOrNull, removeTree } from "./disk.ts";
import { GitError } from "./errors.ts";
import { borrowMirror, type Folder, installDotGit } from "./git-dir.ts";
import { listTree, requireCommit } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { completeCommit } from "./partial-clone.ts";
import { splitPaths } from "./paths.ts";
import { git } from "./run.ts";
import { fetchSubmodules, recordSubmodules, submoduleFolder } from "./submodules.ts";
import { readUserGit, writeRules } from "./user-git.ts";

// In the server's git directory for the agent's folder:
//   HEAD         the start: the base, or the snapshot that the folder was restored from
//   index        the start with setup's changes, so that whatever differs from it is the agent's work
//   start.index  the start alone, to which a snapshot adds that work
//   objects      the contents of setup's files, which stay out of the mirror

export async function ensureAgentFolder(agent: Folder, origin: Origin, start: string): Promise<boolean> {
  if (await hasFolder(agent)) {
    // Without one, the agent's git would find whichever repository lies above its folder.
    if ((await lstatOrNull(join(agent.workTree, ".git"))) === null)
      await installDotGit(agent, origin, await readUserGit(origin), {
        commit: origin.base,
        isOnBranch: true,
        deleted: await deletedSoFar(agent, origin.base),
      });
    return false;
  }
  for (const commit of new Set([origin.base, start])) {
    await requireCommit(agent.mirror, commit);
    await completeCommit(origin.remote, commit, origin.signal);
  }
  const draft = { ...agent, workTree: `${agent.workTree}.new` };
  await Promise.all([agent.workTree, draft.workTree].map(removeTree));
  await fill(draft, origin, start);
  await rename(draft.workTree, agent.workTree);
  return true;
}

/** Clears what a crash left, and gives the start commit. */
export async function enterAgentFolder(agent: Folder): Promise<string> {
  if (!(await hasFolder(agent)))
    throw new GitError(
      `The agent's folder ${agent.workTree} is gone. Reply to the task to have it made again.`,
    );
  const leftovers = [join(agent.gitDir, "index.lock"), `${scratchIndex(agent)}.lock`];
  await Promise.all(leftovers.map((path) => rm(path, { force: true })));
  return (await readFile(join(agent.gitDir, "HEAD"), "utf8")).trim();
}

/** The base's files that the folder's last snapshot lacks. */
export async function deletedSoFar(agent: Folder, base: string): Promise<string[]> {
  const last = (await readOrNull(lastTreeFile(agent))) ?? "HEAD";
  return splitPaths(
    await git(agent, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", base, last]),
  );
}

export function lastTreeFile(agent: Folder): string {
  return join(agent.gitDir, "last-tree");
}

export function startIndex(agent: Folder): string {
  return join(agent.gitDir, "start.index");
}

export function scratchIndex(agent: Folder): string {
  return join(agent.gitDir, "scratch.index");
}

async function fill(folder: Folder, origin: Origin, start: string): Promise<void> {
  const [user, entries] = await Promise.all([
    readUserGit(origin),
    listTree(folder.mirror, start),
    borrowMirror(folder.mirror, folder.gitDir, start),
    mkdir(folder.workTree, { recursive: true }),
  ]);
  await writeRules(folder.gitDir, user);
  await git({ ...folder, index: startIndex(folder) }, ["read-tree", start]);
  await writeFiles(folder, origin, user, start);
  const deleted = start === origin.base ? [] : await deletedSoFar(folder, origin.base);
  await installDotGit(folder, origin, user, { commit: origin.base, isOnBranch: true, deleted });
  const submodules = await fetchSubmodules(origin, user, entries);
  for (const { path, origin: inner } of submodules)
    if (inner) await fill(submoduleFolder(folder, path), inner, inner.base);
  await recordSubmodules(folder, submodules);
}

async function hasFolder(agent: Folder): Promise<boolean> {
  return (await lstatOrNull(agent.workTree))?.isDirectory() ?? false;
}
