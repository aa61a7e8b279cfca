import { withoutCredentials } from "@shonin/core/secrets/urls";
import { GitError } from "./errors.ts";
import { fetchAll, fetchCommit } from "./fetch.ts";
import { hasCommit } from "./objects.ts";
import { completeCommit } from "./partial-clone.ts";
import { listRemote, type Remote, type RemoteRefs, remoteGit, unreachable } from "./remote.ts";
import { tryGit } from "./run.ts";
import { gitDirOf } from "./user-git.ts";

export type Base = { ref: string; commit: string };

/** Asks the repository itself, and brings the commit into the mirror. */
export async function resolveBase(remote: Remote, ref = "HEAD", signal?: AbortSignal): Promise<Base> {
  if (/^$|^-|\p{Cc}/u.test(ref)) throw unknownRef(remote, ref);
  const refs = await listRemote(remote, signal);
  if (refs.oids.size === 0)
    throw new GitError(
      `${withoutCredentials(remote.url)} has no commit yet. Make a first commit, then try again.`,
    );
  const named = findNamed(refs, ref);
  if (named === undefined && ref === "HEAD")
    throw new GitError(
      `HEAD of ${withoutCredentials(remote.url)} is a branch with no commit. Commit to it, or name another branch as the base.`,
    );
  if (named === undefined || !(await hasCommit(remote.mirror, named))) await fetchAll(remote, signal);
  const commit = named ?? (await findRevision(remote, ref, signal));
  if (commit === undefined) throw unknownRef(remote, ref);
  // Even for a commit that is here: a killed fetch can leave a commit without its files.
  const fetched = await fetchCommit(remote, commit, signal);
  if (!fetched.ok && !/not our ref|unadvertised object|no such remote ref/.test(fetched.stderr))
    throw unreachable(remote, fetched.stderr);
  const peeled = await tryGit({ gitDir: remote.mirror }, verify(commit));
  if (!fetched.ok || !peeled.ok) throw unknownRef(remote, ref);
  const name = ref === "HEAD" ? (refs.headRef?.replace(/^refs\/heads\//, "") ?? ref) : ref;
  const base = { ref: name, commit: peeled.stdout.toString().trim() };
  await completeCommit(remote, base.commit, signal);
  return base;
}

function findNamed({ oids }: RemoteRefs, ref: string): string | undefined {
  return oids.get(ref) ?? oids.get(`refs/heads/${ref}`) ?? oids.get(`refs/tags/${ref}`);
}

async function findRevision(remote: Remote, ref: string, signal?: AbortSignal): Promise<string | undefined> {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(ref)) return ref.toLowerCase();
  const result =
    remote.folder === null
      ? await tryGit({ gitDir: remote.mirror }, verify(ref))
      : await remoteGit(remote, [`--git-dir=${await gitDirOf(remote.folder)}`, ...verify(ref)], signal);
  // A revision such as ^main verifies too, and prints ^ID.
  return result.ok ? /^[0-9a-f]+$/m.exec(result.stdout.toString())?.[0] : undefined;
}

function verify(revision: string): string[] {
  return ["rev-parse", "--quiet", "--verify", `${revision}^{commit}`];
}

function unknownRef(remote: Remote, ref: string): GitError {
  return new GitError(
    `${withoutCredentials(remote.url)} has no branch, tag or commit ${JSON.stringify(ref)}. ` +
      "Check the spelling, or leave the base out to start from HEAD.",
  );
}
