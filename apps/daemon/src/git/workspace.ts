import { rename } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { ensureAgentFolder } from "./agent-folder.ts";
import { checkout, resetTracked, type Spared } from "./check-folder.ts";
import { copyFiles, recordCopied } from "./copy.ts";
import { discardChanges } from "./discard.ts";
import { lstatOrNull, removeTree } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { inTurn } from "./locks.ts";
import type { Mirror } from "./mirror.ts";
import { checkOid } from "./objects.ts";
import { recordSetup } from "./setup-record.ts";
import { type Snapshot, type SnapshotRequest, snapshot } from "./snapshot.ts";

/** One task's folders. One process uses them at a time, and any method may be repeated after a crash. */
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
  checkout(commit: string, spared: Spared): Promise<void>;
  resetTracked(commit: string, spared: Spared): Promise<{ hasStrays: boolean }>;
  remove(): Promise<void>;
};

export function openWorkspace(mirror: Mirror, root: string, base: string): Workspace {
  checkOid(base);
  const top = resolve(root);
  const agent = folderOf(mirror, top, "agent");
  const check = folderOf(mirror, top, "check");
  return {
    agentFolder: agent.workTree,
    checkFolder: check.workTree,
    ensureAgentFolder: (restore) =>
      inTurn(top, async () => ({ created: await ensureAgentFolder(agent, base, restore ?? base) })),
    copyFiles: (paths, folder) =>
      inTurn(top, async () => {
        const missing = await copyFiles(mirror.localFolder, paths, folder);
        if (resolve(folder) === agent.workTree) await recordCopied(agent, paths);
        return missing;
      }),
    recordSetup: () => inTurn(top, () => recordSetup(agent)),
    snapshot: (request) => inTurn(top, () => snapshot(agent, base, request)),
    discardChanges: (commit) => inTurn(top, () => discardChanges(agent, commit)),
    checkout: (commit, spared) => inTurn(top, () => checkout(check, commit, spared)),
    resetTracked: (commit, spared) => inTurn(top, () => resetTracked(check, commit, spared)),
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
  // Node's rm would queue every file on the daemon's thread pool, so it gets only what this leaves.
  await execa("rm", ["-rf", "--", root], { reject: false, stdio: "ignore" });
  await removeTree(root);
}
