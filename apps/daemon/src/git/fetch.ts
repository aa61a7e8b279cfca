import { chmod, mkdir, mkdtemp, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { removeTree } from "./disk.ts";
import { initGitDir, isGitDir } from "./git-dir.ts";
import { despiteLocks, inTurn } from "./locks.ts";
import { copyPartialClone } from "./partial-clone.ts";
import { cancelled, listRemote, type Remote, remoteGit, unreachable } from "./remote.ts";
import { type GitResult, tryGit } from "./run.ts";

const FETCH = [
  "fetch",
  "--no-tags",
  "--no-recurse-submodules",
  "--no-write-fetch-head",
  "--update-shallow",
  "--prune",
];

export async function fetchAll(remote: Remote, signal?: AbortSignal): Promise<void> {
  if (!(await isGitDir(remote.mirror))) {
    // Only an object's id tells which hash the repository uses, so an empty one gets no mirror yet.
    const [oid] = (await listRemote(remote, signal)).oids.values();
    if (oid === undefined) return;
    await createMirror(remote.mirror, oid);
  }
  const refspecs = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"];
  const result = await fetchRefs(remote, refspecs, ["--branches", "--tags"], signal);
  if (!result.ok) throw unreachable(remote, result.stderr);
}

/** Also gets a commit that is on no branch, where the repository allows it. */
export function fetchCommit(remote: Remote, commit: string, signal?: AbortSignal): Promise<GitResult> {
  return fetchRefs(remote, [`+${commit}:${fetchedRef(commit)}`], [commit], signal);
}

/** Gets a commit of another repository than the mirror's own, such as a submodule's. */
export async function fetchForeignCommit(
  remote: Remote,
  commit: string,
  signal?: AbortSignal,
): Promise<GitResult> {
  const fetch = (...refspecs: string[]): Promise<GitResult> =>
    inMirrorsTurn(remote, () => remoteGit(remote, [...FETCH, "--", remote.url, ...refspecs], signal), signal);
  const refspec = `+${commit}:${fetchedRef(commit)}`;
  const direct = await fetch(refspec);
  if (direct.ok || !direct.stderr.includes("unadvertised object")) return direct;
  // An older server gives only what a ref names.
  await fetch(...["heads", "tags"].map((kind) => `+refs/${kind}/*:refs/shonin/foreign/${commit}/${kind}/*`));
  return fetch(refspec);
}

/** Whether a fetch of this very commit has finished. A killed one can leave a commit without its files. */
export async function isFetched(mirror: string, commit: string): Promise<boolean> {
  return (await tryGit({ gitDir: mirror }, ["show-ref", "--quiet", "--verify", fetchedRef(commit)])).ok;
}

function fetchedRef(commit: string): string {
  return `refs/shonin/fetched/${commit}`;
}

/** `tips` says to `git rev-list` what `refspecs` say to `git fetch`. */
function fetchRefs(
  remote: Remote,
  refspecs: string[],
  tips: string[],
  signal?: AbortSignal,
): Promise<GitResult> {
  const run = async (): Promise<GitResult> => {
    await copyPartialClone(remote, tips);
    return remoteGit(remote, [...FETCH, "--", remote.url, ...refspecs], signal);
  };
  return inMirrorsTurn(remote, run, signal);
}

function inMirrorsTurn(
  remote: Remote,
  run: () => Promise<GitResult>,
  signal?: AbortSignal,
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    // A cancelled fetch does not wait for the ones ahead of it.
    const onAbort = (): void => reject(cancelled(remote));
    if (signal?.aborted) return onAbort();
    signal?.addEventListener("abort", onAbort);
    inTurn(remote.mirror, () => {
      signal?.removeEventListener("abort", onAbort);
      return despiteLocks(remote.mirror, run);
    }).then(resolve, reject);
  });
}

async function createMirror(path: string, oid: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = await mkdtemp(`${path}.new-`);
  try {
    // Steps borrow its objects, and may run as another user.
    await chmod(draft, 0o711);
    await initGitDir(draft, oid);
    await rename(draft, path);
  } catch (error) {
    await removeTree(draft);
    if (!(await isGitDir(path))) throw error;
  }
}
