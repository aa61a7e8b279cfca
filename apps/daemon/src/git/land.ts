import { resolve } from "node:path";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { fastForward } from "./fast-forward.ts";
import { pushBranch, whyRefused } from "./push.ts";
import { listRemote, type Remote, remoteGit } from "./remote.ts";
import { gitDirOf } from "./user-git.ts";

export type BranchMove = { branch: string; from: string; commit: string };

/** Null if the repository has no such branch. */
export async function tipOf(remote: Remote, branch: string, signal?: AbortSignal): Promise<string | null> {
  return (await listRemote(remote, signal)).oids.get(`refs/heads/${branch}`) ?? null;
}

/** Moves `branch` from `from` to its child `commit`, and to nothing else. Gives the reason if it did not move. */
export async function land(remote: Remote, move: BranchMove, signal?: AbortSignal): Promise<string | null> {
  const { branch, from, commit } = move;
  const checkout = await checkoutOf(remote, `refs/heads/${branch}`);
  if (checkout !== null) return fastForward(remote, checkout, move);

  const result = await pushBranch(remote, { branch, commit, expected: from }, signal);
  if (result.ok) return null;
  return `${withoutCredentials(remote.url)} refused to move ${branch}:\n${whyRefused(result)}\nIf the branch is protected, use \`shonin pr\`.`;
}

async function checkoutOf(remote: Remote, ref: string): Promise<string | null> {
  if (remote.folder === null) return null;
  const ask = async (folder: string, ...args: string[]): Promise<string> =>
    (await remoteGit(remote, [`--git-dir=${await gitDirOf(folder)}`, ...args])).stdout
      .toString()
      .replace(/\n$/, "");
  const entries = (await ask(remote.folder, "worktree", "list", "--porcelain")).split("\n\n");
  const entry = entries.map((text) => text.split("\n")).find((lines) => lines.includes(`branch ${ref}`));
  const listed = entry?.[0]?.slice("worktree ".length) ?? null;
  if (listed === null || (await gitDirOf(listed)) !== listed) return listed;
  // Where the git directory lies apart from its checkout, as a submodule's does, git lists the directory.
  const configured = await ask(listed, "config", "core.worktree");
  if (configured) return resolve(listed, configured);
  return listed === (await ask(remote.folder, "rev-parse", "--absolute-git-dir")) ? remote.folder : listed;
}
