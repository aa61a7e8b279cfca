import type { Base } from "./base.ts";
import { GitError } from "./errors.ts";
import { isAncestor, mergeBase } from "./history.ts";
import type { Mirror } from "./mirror.ts";
import { remoteGit } from "./remote.ts";
import { gitDirOf } from "./user-git.ts";

/** A task's branch as a person left it, with the base that the task knows. The mirror has `tip`. */
export type Edited = { branch: string; tip: string; base: Base };

export class BehindRemoteError extends GitError {}

/** Where the branch parts from `ref`. Null if they share no history. */
export async function findFork(
  mirror: Mirror,
  { branch, tip, base }: Edited,
  ref: string,
  signal?: AbortSignal,
): Promise<Base | null> {
  const [local, published] = await Promise.all([
    mirror.tipOf(ref, signal),
    newestPublished(mirror, ref, tip),
  ]);
  if (local === null) return published === null ? null : { ref, commit: published };
  await mirror.resolveBase(local, signal);
  const has = async (commit: string): Promise<boolean> =>
    published === null || isAncestor(mirror.path, published, commit);
  // Other people's commits would count as the task's, and a rebase or a signature would copy them.
  if (!(await has(local)) && !(await has(base.commit)))
    throw new BehindRemoteError(
      `${branch} has commits from a remote's ${ref} that your own ${ref} lacks. Update ${ref} first, as with \`git switch ${ref} && git pull\`, and try again.`,
    );
  const commit = await mergeBase(mirror.path, tip, local);
  return commit === null ? null : { ref, commit };
}

/** The person may have rebased the branch, or merged into it: the target, or the branch that the task started from. */
export async function findBase(
  { path }: Mirror,
  { branch, tip, base }: Edited,
  { target, origin }: Record<"target" | "origin", Base | null>,
): Promise<Base> {
  let found = (await isAncestor(path, base.commit, tip)) ? base : null;
  if (target && !(found && (await isAncestor(path, target.commit, found.commit)))) found = target;
  const isNew = origin && origin.commit !== tip && origin.commit !== found?.commit;
  if (isNew && (!found || (await isAncestor(path, found.commit, origin.commit)))) found = origin;
  if (found) return found;
  throw new GitError(
    `${branch} no longer shares any history with ${base.ref}. Put the branch back, or delete it.`,
  );
}

/** The newest commit under `tip` that the person's repository has seen on a remote's `ref`. */
async function newestPublished({ remote }: Mirror, ref: string, tip: string): Promise<string | null> {
  if (remote.folder === null) return null;
  const gitDir = `--git-dir=${await gitDirOf(remote.folder)}`;
  const ask = async (...args: string[]): Promise<string[]> =>
    (await remoteGit(remote, [gitDir, ...args])).stdout.toString().match(/^[0-9a-f]{40,64}$/gm) ?? [];
  // A task may have started from origin/main itself.
  const patterns = [`refs/remotes/*/${ref}`, ...(ref.includes("/") ? [`refs/remotes/${ref}`] : [])];
  const tips = await Promise.all([
    ask("for-each-ref", "--format=%(objectname)", ...patterns),
    ask("rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}@{upstream}`),
  ]);
  const [commit = null] = tips.flat().length === 0 ? [] : await ask("merge-base", tip, ...tips.flat());
  return commit;
}
