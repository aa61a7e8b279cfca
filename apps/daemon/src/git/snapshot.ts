import { join } from "node:path";
import { enterAgentFolder, scratchIndex, startIndex } from "./agent-folder.ts";
import { markTree, type Tick } from "./backlog.ts";
import { copyIndex } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { checkOid } from "./objects.ts";
import { fromSetting, isWithin, splitPaths, toText } from "./paths.ts";
import { git, gitLine, tryGit } from "./run.ts";
import { readAgentWork, recordSnapshot, updateIndex } from "./setup-record.ts";
import type { Status } from "./status.ts";

export type SnapshotRequest = {
  message: string;
  copy: string[];
  previous: string | null;
  tick?: Tick | null;
};

/** `isEmpty` compares with the base. `nested` names the repositories that were left out. */
export type Snapshot = { commit: string; tree: string; isEmpty: boolean; nested: string[] };

export async function snapshot(agent: Folder, base: string, request: SnapshotRequest): Promise<Snapshot> {
  await enterAgentFolder(agent);
  const work = await readAgentWork(agent);
  const leftOut = new Set([...request.copy.map(fromSetting), ...(await ignoredSinceSetup(agent, work))]);
  const isCommitted = (path: string): boolean => !isWithin(path, leftOut);
  const scratch = { ...agent, index: scratchIndex(agent), objects: join(agent.mirror, "objects") };
  await copyIndex(startIndex(agent), scratch.index);
  const present = [...work.changed, ...work.untracked];
  await updateIndex(scratch, present.filter(isCommitted), work.deleted.filter(isCommitted));
  const files = await gitLine(scratch, ["write-tree"]);
  await recordSnapshot(agent, files);
  // A tick alone is no change.
  const { tick } = request;
  const unticked = tick ? await markTree(agent.mirror, base, files, { ...tick, mark: "none" }) : files;
  const isEmpty = unticked === (await gitLine(agent, ["rev-parse", `${base}^{tree}`]));
  const tree = tick && !isEmpty ? await markTree(agent.mirror, base, unticked, tick) : unticked;
  const commit = await commitTree(agent.mirror, base, tree, request);
  return { commit, tree, isEmpty, nested: work.nested.filter(isCommitted).map(toText) };
}

/** Git takes setup's files for tracked ones, so it reports them even once .gitignore lists them. */
async function ignoredSinceSetup(agent: Folder, work: Status): Promise<string[]> {
  if (work.notInHead.size === 0) return [];
  const ignored = await git(agent, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
  return splitPaths(ignored).filter((path) => work.notInHead.has(path));
}

async function commitTree(
  gitDir: string,
  base: string,
  tree: string,
  { message, previous }: SnapshotRequest,
): Promise<string> {
  if (previous !== null) {
    const known = await tryGit({ gitDir }, ["rev-parse", `${checkOid(previous)}^{tree}`]);
    if (known.ok && known.stdout.toString().trim() === tree) return previous;
  }
  return gitLine({ gitDir }, ["commit-tree", tree, "-p", base], `${message.replaceAll("\0", "").trim()}\n`);
}
