import { rename } from "node:fs/promises";
import { join } from "node:path";
import { enterAgentFolder, scratchIndex } from "./agent-folder.ts";
import { copyIndex, lstatOrNull, readOrNull, writeAtomically } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { isWithin, joinPaths, onDisk, splitPaths } from "./paths.ts";
import { git, type Place } from "./run.ts";
import { readStatus, type Status } from "./status.ts";

/** What setup made that an index cannot hold. */
type Unindexed = { nested: string[]; ignored: string[] };

export async function recordSetup(agent: Folder): Promise<void> {
  const start = await enterAgentFolder(agent);
  const status = await readStatus(agent, "matching");
  // When setup runs again, what the agent has already done stays the agent's.
  const last = (await readOrNull(lastTreeFile(agent))) ?? start;
  const work = new Set(splitPaths(await git(agent, ["diff-tree", "-r", "-z", "--name-only", start, last])));
  const isSetups = (path: string): boolean => !work.has(path);
  const scratch = { ...agent, index: scratchIndex(agent) };
  await copyIndex(join(agent.gitDir, "index"), scratch.index);
  const made = [...status.changed, ...status.untracked];
  await updateIndex(scratch, made.filter(isSetups), status.deleted.filter(isSetups));
  const unindexed: Unindexed = { nested: status.nested, ignored: status.ignored };
  await writeAtomically(unindexedFile(agent), JSON.stringify(unindexed));
  await rename(scratch.index, join(agent.gitDir, "index"));
}

export async function recordSnapshot(agent: Folder, tree: string): Promise<void> {
  await writeAtomically(lastTreeFile(agent), tree);
}

/** The folder's status without what setup made, even where the agent has since rewritten .gitignore. */
export async function readAgentWork(agent: Folder & Place): Promise<Status> {
  const status = await readStatus(agent);
  const record = await lstatOrNull(unindexedFile(agent));
  if (record === null) return status;
  const setup: Unindexed = JSON.parse((await readOrNull(unindexedFile(agent))) ?? "");
  const wasIgnored = new Set(setup.ignored);
  const untracked: string[] = [];
  for (const path of status.untracked) {
    const stats = isWithin(path, wasIgnored) ? await lstatOrNull(onDisk(agent.workTree, path)) : null;
    if (stats === null || stats.ctimeMs >= record.mtimeMs) untracked.push(path);
  }
  const nested = status.nested.filter((path) => !setup.nested.includes(path) && !isWithin(path, wasIgnored));
  return { ...status, untracked, nested };
}

/** Unlike `git add`, this never enters a nested repository, and keeps files that are tracked but ignored. */
export async function updateIndex(place: Place, present: string[], deleted: string[]): Promise<void> {
  if (deleted.length > 0)
    await git(place, ["update-index", "--force-remove", "-z", "--stdin"], joinPaths(deleted));
  if (present.length > 0)
    await git(place, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], joinPaths(present));
}

function unindexedFile(agent: Folder): string {
  return join(agent.gitDir, "setup.json");
}

function lastTreeFile(agent: Folder): string {
  return join(agent.gitDir, "last-tree");
}
