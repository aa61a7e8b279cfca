import { pushLfsObjects } from "./lfs.ts";
import { type Remote, remoteGit } from "./remote.ts";
import type { GitResult } from "./run.ts";

/** Without `expected`, the branch must not exist yet. */
export type Push = { branch: string; commit: string; expected: string | undefined };

const PUSH = [
  "push",
  "--porcelain",
  "--no-verify",
  "--no-follow-tags",
  "--no-signed",
  "--recurse-submodules=no",
];
// With `updateInstead` or `ignore`, a repository lets a push move the branch under its user.
const SPARE_CHECKOUTS = "--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack";

/** Moves the branch only if it is still at `expected`, and is not checked out. */
export async function pushBranch(
  remote: Remote,
  { branch, commit, expected }: Push,
  signal?: AbortSignal,
): Promise<GitResult> {
  await pushLfsObjects(remote, commit, signal);
  const ref = `refs/heads/${branch}`;
  const guards = [`--force-with-lease=${ref}:${expected ?? ""}`, ...(remote.folder ? [SPARE_CHECKOUTS] : [])];
  return remoteGit(remote, [...PUSH, ...guards, "--", remote.url, `${commit}:${ref}`], signal);
}

export function whyRefused({ stdout, stderr }: GitResult): string {
  return [stderr, /^!\t\S+\t(.*)$/m.exec(stdout.toString())?.[1]].filter(Boolean).join("\n");
}
