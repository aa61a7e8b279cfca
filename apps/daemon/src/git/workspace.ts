import { rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ensureAgentFolder } from "./agent-folder.ts";
import { checkout, resetTracked } from "./check-folder.ts";
import { copyFiles, recordCopied } from "./copy.ts";
import { discardChanges } from "./discard.ts";
import { lstatOrNull, removeLargeTree, removeTree } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { inTurn } from "./locks.ts";
import type { Mirror } from "./mirror.ts";
import { checkOid } from "./objects.ts";
import { originOf } from "./origin.ts";
import { recordSetup } from "./setup-record.ts";
import { type Snapshot, type SnapshotRequest, snapshot } from "./snapshot.ts";

/** The folders under one root. One process uses them at a time, and any method may be repeated after a crash. */
export type Workspace = {
  agentFolder: string;
  checkFolder: string;
  /** A folder that has to be made gets the files of `restore`, as uncommitted changes to the base. */
  ensureAgentFolder(restore?: string): Promise<{ created: boolean }>;
  /** Gives back the paths that the repository's folder does not have. */
  copyFiles(paths: string[], folder: string): Promise<string[]>;
  /** Whatever is in no snapshot yet counts as setup's, so take one before setup runs a second time. */
  recordSetup(): Promise<void>;
  snapshot(request: SnapshotRequest): Promise<Snapshot>;
  /** Keeps ignored and copied files, and puts setup's files back as setup left them. */
  discardChanges(commit: string): Promise<void>;
  /** Makes the check folder hold `commit`, and nothing else. */
  checkout(commit: string): Promise<void>;
  resetTracked(commit: string): Promise<string[]>;
  remove(): Promise<void>;
};

/** `ref` is the name that the base was given by. `signal` stops fetches of submodules and large files. */
export type WorkspaceOptions = { ref?: string; signal?: AbortSignal };

export function openWorkspace(
  mirror: Mirror,
  root: string,
  base: string,
  { ref, signal }: WorkspaceOptions = {},
): Workspace {
  const origin = originOf(mirror.remote, checkOid(base), ref, signal);
  const top = resolve(root);
  const agent = folderOf(mirror, top, "agent");
  const check = folderOf(mirror, top, "check");
  return {
    agentFolder: agent.workTree,
    checkFolder: check.workTree,
    ensureAgentFolder: (restore) =>
      inTurn(top, async () => ({ created: await ensureAgentFolder(agent, origin, restore ?? base) })),
    copyFiles: (paths, folder) =>
      inTurn(top, async () => {
        if (paths.length === 0) return [];
        const missing = await copyFiles(mirror.localFolder, paths, folder);
        if (resolve(folder) === agent.workTree) await recordCopied(agent, paths);
        return missing;
      }),
    recordSetup: () => inTurn(top, () => recordSetup(agent)),
    snapshot: (request) => inTurn(top, () => snapshot(agent, origin, request, mirror.maxBundleBytes)),
    discardChanges: (commit) => inTurn(top, () => discardChanges(agent, origin, commit)),
    checkout: (commit) => inTurn(top, () => checkout(check, origin, commit)),
    resetTracked: (commit) => inTurn(top, () => resetTracked(check, origin, commit)),
    remove: () => inTurn(top, () => remove(top, [agent, check])),
  };
}

function folderOf(mirror: Mirror, root: string, name: string): Folder {
  return { mirror: mirror.path, gitDir: join(root, "git", name), workTree: join(root, name) };
}

async function remove(root: string, [agent, check]: [Folder, Folder]): Promise<void> {
  // Moved aside first: after a crash, a half-removed folder would read as the agent's deletions.
  for (const path of [agent.workTree, check.gitDir]) {
    await removeTree(`${path}.old`);
    if ((await lstatOrNull(path)) !== null) await rename(path, `${path}.old`);
  }
  await removeLargeTree(root);
}
