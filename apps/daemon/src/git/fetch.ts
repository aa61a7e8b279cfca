import { mkdir, mkdtemp, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { removeTree } from "./disk.ts";
import { initGitDir, isGitDir } from "./git-dir.ts";
import { despiteLocks, inTurn } from "./locks.ts";
import { cancelled, listRemote, type Remote, remoteGit, unreachable } from "./remote.ts";
import type { GitResult } from "./run.ts";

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
  const result = await fetchRefs(remote, refspecs, signal);
  if (!result.ok) throw unreachable(remote, result.stderr);
}

/** Also gets a commit that is on no branch, where the repository allows it. */
export function fetchCommit(remote: Remote, commit: string, signal?: AbortSignal): Promise<GitResult> {
  return fetchRefs(remote, [`+${commit}:refs/shonin/fetched/${commit}`], signal);
}

function fetchRefs(remote: Remote, refspecs: string[], signal?: AbortSignal): Promise<GitResult> {
  const run = (): Promise<GitResult> => remoteGit(remote, [...FETCH, "--", remote.url, ...refspecs], signal);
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
    await initGitDir(draft, oid);
    await rename(draft, path);
  } catch (error) {
    await removeTree(draft);
    if (!(await isGitDir(path))) throw error;
  }
}
