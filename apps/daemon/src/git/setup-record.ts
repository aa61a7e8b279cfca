import { readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { enterAgentFolder, lastTreeFile, scratchIndex } from "./agent-folder.ts";
import { listForced } from "./agent-index.ts";
import { findSetupsFolders } from "./dependencies.ts";
import { copyIndex, lstatInside, lstatOrNull, readOrNull, writeAtomically } from "./disk.ts";
import { type Folder, isGitDir } from "./git-dir.ts";
import { isWithin, onDisk, splitPaths } from "./paths.ts";
import { git, type Place } from "./run.ts";
import { stageModes, updateIndex } from "./stage.ts";
import { readStatus, type Status } from "./status.ts";
import { listSubmodules, submoduleFolder } from "./submodules.ts";

/** `forced` files are ignored, and the agent added them all the same. `installed` are setup's folders of dependencies. */
export type AgentWork = Status & { forced: string[]; installed: string[] };

/** What setup made that an index cannot hold. `work` is what the agent had done by then. */
type Unindexed = { nested: string[]; ignored: string[]; work?: string[]; installed?: string[] };

/** `earlier` is work of the agent's that no snapshot of this folder names. */
export async function recordSetup(agent: Folder, earlier: string[] = []): Promise<void> {
  const start = await enterAgentFolder(agent);
  const status = await readStatus(agent, "matching");
  // When setup runs again, what the agent has already done stays the agent's.
  const last = (await readOrNull(lastTreeFile(agent))) ?? start;
  const work = new Set<string>([
    ...splitPaths(await git(agent, ["diff-tree", "-r", "-z", "--name-only", start, last])),
    ...JSON.parse((await readOrNull(leftOutFile(agent))) ?? "[]"),
    ...earlier,
  ]);
  const isSetups = (path: string): boolean => !work.has(path);
  const scratch = { ...agent, index: scratchIndex(agent) };
  await copyIndex(join(agent.gitDir, "index"), scratch.index);
  const made = [...status.changed, ...status.untracked];
  await updateIndex(scratch, made.filter(isSetups), status.deleted.filter(isSetups));
  await stageModes(
    scratch,
    status.modeOnly.filter(({ path }) => isSetups(path)),
  );
  const { placed, foreign } = await readSubmodules(agent);
  for (const [path, folder] of placed) {
    const inside = [...work].filter((each) => each.startsWith(`${path}/`));
    await recordSetup(
      folder,
      inside.map((each) => each.slice(path.length + 1)),
    );
  }
  const nested = [...status.nested, ...foreign].filter(isSetups);
  const { installed: before = [] } = await readUnindexed(agent);
  const installed = [
    ...new Set([...before, ...(await findSetupsFolders(agent, status.untracked, [...work]))]),
  ];
  const unindexed: Unindexed = { nested, ignored: status.ignored, work: [...work], installed };
  await writeAtomically(unindexedFile(agent), JSON.stringify(unindexed));
  await rename(scratch.index, join(agent.gitDir, "index"));
}

export async function recordSnapshot(agent: Folder, tree: string, leftOut: string[] = []): Promise<void> {
  await writeAtomically(leftOutFile(agent), JSON.stringify(leftOut));
  await writeAtomically(lastTreeFile(agent), tree);
}

/** The folder's status without what setup made, even where the agent has since rewritten .gitignore. */
export async function readAgentWork(agent: Folder & Place): Promise<AgentWork> {
  const status = await readStatus(agent);
  const forced = await listForced(agent, new Set(status.untracked));
  const record = await lstatOrNull(unindexedFile(agent));
  if (record === null) return { ...status, forced, installed: [] };
  const setup = await readUnindexed(agent);
  const [wasIgnored, wasWork] = [new Set(setup.ignored), new Set(setup.work)];
  const withoutSetups = async (paths: string[]): Promise<string[]> => {
    const kept: string[] = [];
    for (const path of paths) {
      const maybeSetups = isWithin(path, wasIgnored) && !wasWork.has(path);
      const stats = maybeSetups ? await lstatOrNull(onDisk(agent.workTree, path)) : null;
      if (stats === null || stats.ctimeMs >= record.mtimeMs) kept.push(path);
    }
    return kept;
  };
  const nested = status.nested.filter((path) => !setup.nested.includes(path) && !isWithin(path, wasIgnored));
  return {
    ...status,
    nested,
    installed: setup.installed ?? [],
    untracked: await withoutSetups(status.untracked),
    forced: await withoutSetups(forced),
  };
}

/** What the agent changed in submodules, at any depth. */
export async function readSubmoduleWork(agent: Folder): Promise<string[]> {
  const { placed, foreign } = await readSubmodules(agent);
  const setups = foreign.length === 0 ? [] : (await readUnindexed(agent)).nested;
  const found = [foreign.filter((path) => !setups.includes(path))];
  for (const [path, folder] of placed) {
    await enterAgentFolder(folder);
    const { changed, modeOnly, deleted, untracked, forced, nested } = await readAgentWork(folder);
    const modes = modeOnly.map((entry) => entry.path);
    const inside = [changed, modes, deleted, untracked, forced, nested, await readSubmoduleWork(folder)];
    found.push(inside.flat().map((each) => `${path}/${each}`));
  }
  return found.flat();
}

/** `foreign` ones hold something that the server did not put there, so it has nothing to compare them with. */
async function readSubmodules(agent: Folder): Promise<{ placed: Map<string, Folder>; foreign: string[] }> {
  const placed = new Map<string, Folder>();
  const foreign: string[] = [];
  for (const path of await listSubmodules(agent)) {
    const stats = await lstatInside(agent.workTree, path);
    // `git submodule deinit` leaves an empty folder, which changes nothing.
    if (stats === null || (stats.isDirectory() && (await readdir(onDisk(agent.workTree, path))).length === 0))
      continue;
    const folder = submoduleFolder(agent, path);
    if (stats.isDirectory() && (await isGitDir(folder.gitDir))) placed.set(path, folder);
    else foreign.push(path);
  }
  return { placed, foreign };
}

async function readUnindexed(agent: Folder): Promise<Unindexed> {
  const text = await readOrNull(unindexedFile(agent));
  return text === null ? { nested: [], ignored: [] } : JSON.parse(text);
}

function unindexedFile(agent: Folder): string {
  return join(agent.gitDir, "setup.json");
}

function leftOutFile(agent: Folder): string {
  return join(agent.gitDir, "left-out.json");
}
