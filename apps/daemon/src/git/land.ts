import { join } from "node:path";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { gitDirOf } from "./base.ts";
import { pushBranch, whyRefused } from "./push.ts";
import { listRemote, type Remote, remoteGit } from "./remote.ts";

export type Landing = { branch: string; from: string; commit: string };

/** Null if the repository has no such branch. */
export async function tipOf(remote: Remote, branch: string, signal?: AbortSignal): Promise<string | null> {
  return (await listRemote(remote, signal)).oids.get(`refs/heads/${branch}`) ?? null;
}

/** Moves `branch` from `from` to its child `commit`, and to nothing else. Gives the reason if it did not move. */
export async function land(remote: Remote, landing: Landing, signal?: AbortSignal): Promise<string | null> {
  const { branch, from, commit } = landing;
  const checkout = await checkoutOf(remote, `refs/heads/${branch}`);
  if (checkout !== null) return fastForward(remote, checkout, landing);

  const result = await pushBranch(remote, { branch, commit, expected: from }, signal);
  if (result.ok) return null;
  return `${withoutCredentials(remote.url)} refused to move ${branch}:\n${whyRefused(result)}\nIf the branch is protected, use \`shonin pr\`.`;
}

/** Git's own fast-forward keeps uncommitted work, and stops where it would overwrite any. It is never cut short. */
async function fastForward(
  remote: Remote,
  checkout: string,
  { branch, commit }: Landing,
): Promise<string | null> {
  const there = ["-C", checkout, `--git-dir=${join(checkout, ".git")}`, `--work-tree=${checkout}`];
  const steps = [
    ["fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--", remote.mirror, commit],
    // The user's own options for this branch could squash, or make a merge commit that nobody tested.
    [
      "-c",
      `branch.${branch}.mergeOptions=`,
      "merge",
      "--ff-only",
      "--no-autostash",
      "--no-overwrite-ignore",
      commit,
    ],
  ];
  for (const args of steps) {
    const { ok, stderr } = await remoteGit(remote, [...there, ...args]);
    if (!ok) return `${branch} is checked out in ${checkout}, and was left as it is. ${obstacle(stderr)}`;
  }
  return null;
}

/** Git indents each file that is in the way by a tab. */
function obstacle(stderr: string): string {
  const files = stderr.match(/^\t.+/gm)?.map((line) => `  ${line.trim()}`);
  if (!files) return `Git said:\n${stderr}`;
  const fix = "Commit, stash or move them, and merge again.";
  return ["The merge would overwrite files that are not committed:", ...files, fix].join("\n");
}

async function checkoutOf(remote: Remote, ref: string): Promise<string | null> {
  if (remote.folder === null) return null;
  const args = [`--git-dir=${await gitDirOf(remote.folder)}`, "worktree", "list", "--porcelain"];
  const entries = (await remoteGit(remote, args)).stdout.toString().split("\n\n");
  const entry = entries.map((text) => text.split("\n")).find((lines) => lines.includes(`branch ${ref}`));
  return entry?.[0]?.slice("worktree ".length) ?? null;
}
