import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { lstatOrNull, removeTree } from "./disk.ts";
import { GitError } from "./errors.ts";
import { borrowMirror, type Folder, installDotGit } from "./git-dir.ts";
import { requireCommit } from "./objects.ts";
import { git } from "./run.ts";

// In the server's git directory for the agent's folder:
//   HEAD         the start: the base, or the snapshot that the folder was restored from
//   index        the start with setup's changes, so that whatever differs from it is the agent's work
//   start.index  the start alone, to which a snapshot adds that work
//   objects      the contents of setup's files, which stay out of the mirror

const BRANCH = "task";

export async function ensureAgentFolder(agent: Folder, base: string, start: string): Promise<boolean> {
  if (await hasFolder(agent)) {
    // Without one, the agent's git would find whichever repository lies above its folder.
    if ((await lstatOrNull(join(agent.workTree, ".git"))) === null) await installDotGit(agent, base, BRANCH);
    return false;
  }
  await Promise.all([base, start].map((commit) => requireCommit(agent.mirror, commit)));
  const draft = { ...agent, workTree: `${agent.workTree}.new` };
  await Promise.all([agent.workTree, draft.workTree].map(removeTree));
  await borrowMirror(agent.mirror, agent.gitDir, start);
  await mkdir(draft.workTree);
  await git({ ...draft, index: startIndex(agent) }, ["read-tree", start]);
  await git(draft, ["read-tree", "--reset", "-u", start]);
  await installDotGit(draft, base, BRANCH);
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

export function startIndex(agent: Folder): string {
  return join(agent.gitDir, "start.index");
}

export function scratchIndex(agent: Folder): string {
  return join(agent.gitDir, "scratch.index");
}

async function hasFolder(agent: Folder): Promise<boolean> {
  return (await lstatOrNull(agent.workTree))?.isDirectory() ?? false;
}
