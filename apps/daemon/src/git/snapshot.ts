import { join } from "node:path";
import type { LeftOut } from "@shonin/core/api/commit";
import { enterAgentFolder, scratchIndex, startIndex } from "./agent-folder.ts";
import { listRemoved } from "./agent-index.ts";
import { markTree, type Tick } from "./backlog.ts";
import { type CommitRequest, commitTree } from "./commit.ts";
import { isDependencyFolder } from "./dependencies.ts";
import { copyIndex, lstatInside } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { readObjects } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { fromSetting, isWithin, parentsOf, splitPaths, toText } from "./paths.ts";
import { git, gitLine } from "./run.ts";
import { type AgentWork, readAgentWork, readSubmoduleWork, recordSnapshot } from "./setup-record.ts";
import { findTooLarge } from "./size-limit.ts";
import { stageFiles, stageModes, updateIndex } from "./stage.ts";
import { listSubmodules } from "./submodules.ts";
import { readUserGit, writeRules } from "./user-git.ts";

export type SnapshotRequest = CommitRequest & { copy: string[]; tick?: Tick | null };

/** `isEmpty` compares with the base. `leftOut` is work of the agent's that the commit lacks. */
export type Snapshot = { commit: string; tree: string; isEmpty: boolean; leftOut: LeftOut[] };

export async function snapshot(
  agent: Folder,
  origin: Origin,
  request: SnapshotRequest,
  maxBytes: number,
): Promise<Snapshot> {
  const { base } = origin;
  const { files, leftOut } = await writeTree(agent, origin, request.copy, maxBytes);
  // A tick alone is no change.
  const { tick } = request;
  const unticked = tick ? await markTree(agent.mirror, base, files, { ...tick, mark: "none" }) : files;
  const isEmpty =
    unticked === (await readObjects(agent.mirror, ["rev-parse", `${base}^{tree}`])).toString().trim();
  const tree = tick && !isEmpty ? await markTree(agent.mirror, base, unticked, tick) : unticked;
  const commit = await commitTree(agent.mirror, tree, request);
  return { commit, tree, isEmpty, leftOut: leftOut.map((each) => ({ ...each, path: toText(each.path) })) };
}

/** Paths in `leftOut` are still byte strings. */
async function writeTree(
  agent: Folder,
  origin: Origin,
  copy: string[],
  maxBytes: number,
): Promise<{ files: string; leftOut: LeftOut[] }> {
  const [start, user] = await Promise.all([enterAgentFolder(agent), readUserGit(origin)]);
  await writeRules(agent.gitDir, user);
  const work = await readAgentWork(agent);
  const removed = await listRemoved(agent, origin.base);
  const notWork = new Set([
    ...copy.map(fromSetting),
    ...(await ignoredSinceSetup(agent, work)),
    ...work.installed,
    ...removed,
  ]);
  const isWork = (path: string): boolean => !isWithin(path, notWork);

  const forced = work.forced.filter(isWork);
  const dependencies = new Set(forced.flatMap((path) => dependencyFolderOf(path) ?? []));
  const present = [
    ...[...work.changed, ...work.untracked].filter(isWork),
    ...forced.filter((path) => !isWithin(path, dependencies)),
  ];
  const deleted = [...work.deleted, ...(await removedSubmodules(agent))].filter(isWork);
  const tooLarge = await findTooLarge(agent, { base: origin.base, start, present, maxBytes });
  const oversized = new Set(tooLarge.map(({ path }) => path));

  const scratch = { ...agent, index: scratchIndex(agent), objects: join(agent.mirror, "objects") };
  await copyIndex(startIndex(agent), scratch.index);
  await updateIndex(scratch, [], [...deleted, ...removed]);
  await stageModes(
    scratch,
    work.modeOnly.filter(({ path }) => isWork(path)),
  );
  const unfiltered = await stageFiles(
    scratch,
    user,
    origin.base,
    present.filter((path) => !oversized.has(path)),
  );
  const files = await gitLine(scratch, ["write-tree"]);

  const because = (reason: string, paths: string[]): LeftOut[] => paths.map((path) => ({ path, reason }));
  const leftOut = [
    ...tooLarge,
    ...because("it is a git repository of its own", work.nested.filter(isWork)),
    ...because(
      "it is in a submodule, which is another repository",
      (await readSubmoduleWork(agent)).filter(isWork),
    ),
    ...because("it is an ignored folder of dependencies", [...dependencies]),
    ...unfiltered,
  ];
  await recordSnapshot(
    agent,
    files,
    leftOut.map(({ path }) => path),
  );
  return { files, leftOut };
}

/** Git takes setup's files for tracked ones, so it reports them even once .gitignore lists them. */
async function ignoredSinceSetup(agent: Folder, work: AgentWork): Promise<string[]> {
  if (work.notInHead.size === 0) return [];
  const ignored = await git(agent, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
  return splitPaths(ignored).filter((path) => work.notInHead.has(path));
}

async function removedSubmodules(agent: Folder): Promise<string[]> {
  const removed: string[] = [];
  for (const path of await listSubmodules(agent))
    if ((await lstatInside(agent.workTree, path)) === null) removed.push(path);
  return removed;
}

function dependencyFolderOf(path: string): string | undefined {
  return [...parentsOf(path), path].find(isDependencyFolder);
}
