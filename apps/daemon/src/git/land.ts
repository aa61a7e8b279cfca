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
  const args = [`--git-dir=${await gitDirOf(remote.folder)}`, "worktree", "list", "--porcelain"];
  const entries = (await remoteGit(remote, args)).stdout.toString().split("\n\n");
  const entry = entries.map((text) => text.split("\n")).find((lines) => lines.includes(`branch ${ref}`));
  return entry?.[0]?.slice("worktree ".length) ?? null;
}
