import { join, resolve } from "node:path";
import { type Base, resolveBase } from "./base.ts";
import { bundle, unbundle, type Work } from "./bundle.ts";
import { type Delivery, deliver } from "./deliver.ts";
import { type ChangedFile, diffText, listChanges } from "./diff.ts";
import { fetchAll } from "./fetch.ts";
import { isGitDir } from "./git-dir.ts";
import { type BranchMove, land, tipOf } from "./land.ts";
import { storeBundledLfsObjects } from "./lfs.ts";
import { GITLINK, hasCommit, listTree, pinCommit, readFiles } from "./objects.ts";
import { completeCommit } from "./partial-clone.ts";
import { toText } from "./paths.ts";
import { type Remote, toRemote } from "./remote.ts";
import { gitLine } from "./run.ts";

/** The daemon's own bare copy of a project's repository. Commits are given by their full ids. */
export type Mirror = {
  path: string;
  /** What a task's folders borrow: a step that runs git needs to read it. */
  objectsFolder: string;
  /** The repository's folder, when it is on this machine. */
  localFolder: string | null;
  remote: Remote;
  maxBundleBytes: number;
  fetch(signal?: AbortSignal): Promise<void>;
  resolveBase(ref?: string, signal?: AbortSignal): Promise<Base>;
  pin(name: string, commit: string): Promise<void>;
  /** Those of `names` that are pinned. */
  pinned(names: string[]): Promise<string[]>;
  /** In the mirror of a partial clone, this also fetches the commit's files. */
  has(commit: string): Promise<boolean>;
  listFiles(commit: string): Promise<{ path: string; oid: string }[]>;
  readFiles(commit: string, paths: string[]): Promise<Record<string, string>>;
  diffText(base: string, commit: string, maxBytes: number): Promise<string>;
  changes(base: string, commit: string): Promise<ChangedFile[]>;
  /** It leaves out what the `earlier` snapshots hold, and then needs them. */
  bundle(base: string, commit: string, earlier?: Work[]): Promise<Buffer>;
  /** Gives the bundle's commit. Its base must be in the mirror. */
  unbundle(bytes: Uint8Array, pinName: string): Promise<string>;
  deliver(delivery: Delivery, signal?: AbortSignal): Promise<{ branch: string }>;
  tipOf(branch: string, signal?: AbortSignal): Promise<string | null>;
  land(move: BranchMove, signal?: AbortSignal): Promise<string | null>;
};

export type MirrorOptions = { remoteTimeoutMs?: number; maxBundleBytes?: number };

export function openMirror(path: string, repo: string, options: MirrorOptions = {}): Mirror {
  const { remoteTimeoutMs = 10 * 60_000, maxBundleBytes = 100 * 2 ** 20 } = options;
  const gitDir = resolve(path);
  const remote = toRemote(gitDir, repo, remoteTimeoutMs);
  return {
    path: gitDir,
    objectsFolder: join(gitDir, "objects"),
    localFolder: remote.folder,
    remote,
    maxBundleBytes,
    fetch: (signal) => fetchAll(remote, signal),
    resolveBase: (ref, signal) => resolveBase(remote, ref, signal),
    async pin(name, commit) {
      await pinCommit(gitDir, name, commit);
    },
    async pinned(names) {
      if (names.length === 0 || !(await isGitDir(gitDir))) return [];
      const refs = names.map((name) => `refs/shonin/${name}`);
      const found = await gitLine({ gitDir }, ["for-each-ref", "--format=%(refname:lstrip=2)", ...refs]);
      return found.split("\n").filter(Boolean);
    },
    async has(commit) {
      if (!(await hasCommit(gitDir, commit))) return false;
      await completeCommit(remote, commit);
      return true;
    },
    async listFiles(commit) {
      const files = (await listTree(gitDir, commit)).filter(({ mode }) => mode !== GITLINK);
      return files.map((file) => ({ path: toText(file.path), oid: file.oid }));
    },
    readFiles: (commit, paths) => readFiles(gitDir, commit, paths),
    diffText: (base, commit, maxBytes) => diffText(gitDir, base, commit, maxBytes),
    changes: (base, commit) => listChanges(gitDir, base, commit),
    bundle: (base, commit, earlier = []) => bundle(gitDir, { base, commit }, earlier, maxBundleBytes),
    async unbundle(bytes, pinName) {
      const commit = await unbundle(gitDir, bytes);
      await storeBundledLfsObjects(gitDir, bytes);
      await pinCommit(gitDir, pinName, commit);
      return commit;
    },
    tipOf: (branch, signal) => tipOf(remote, branch, signal),
    land: (move, signal) => land(remote, move, signal),
    deliver: (delivery, signal) => deliver(remote, delivery, signal),
  };
}
