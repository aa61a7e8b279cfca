import { join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { type Base, resolveBase } from "./base.ts";
import { bundle, unbundle } from "./bundle.ts";
import { type Delivery, deliver } from "./deliver.ts";
import { type Change, diff, diffText, listChanges } from "./diff.ts";
import { fetchAll } from "./fetch.ts";
import { type Landing, land, tipOf } from "./land.ts";
import { GITLINK, hasCommit, listTree, pinCommit, readFiles } from "./objects.ts";
import { toText } from "./paths.ts";
import { toRemote } from "./remote.ts";

/** The daemon's own bare copy of a project's repository. Commits are given by their full ids. */
export type Mirror = {
  path: string;
  /** What a task's folders borrow: a step that runs git needs to read it. */
  objectsFolder: string;
  /** The repository's folder, when it is on this machine. */
  localFolder: string | null;
  fetch(signal?: AbortSignal): Promise<void>;
  resolveBase(ref?: string, signal?: AbortSignal): Promise<Base>;
  pin(name: string, commit: string): Promise<void>;
  has(commit: string): Promise<boolean>;
  listFiles(commit: string): Promise<{ path: string; oid: string }[]>;
  readFiles(commit: string, paths: string[]): Promise<Record<string, string>>;
  diff(base: string, commit: string): Readable;
  diffText(base: string, commit: string, maxBytes: number): Promise<string>;
  changes(base: string, commit: string): Promise<Change[]>;
  bundle(base: string, commit: string): Promise<Buffer>;
  /** Gives the bundle's commit. Its base must be in the mirror. */
  unbundle(bytes: Uint8Array, pinName: string): Promise<string>;
  deliver(delivery: Delivery, signal?: AbortSignal): Promise<{ branch: string }>;
  tipOf(branch: string, signal?: AbortSignal): Promise<string | null>;
  land(landing: Landing, signal?: AbortSignal): Promise<string | null>;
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
    fetch: (signal) => fetchAll(remote, signal),
    resolveBase: (ref, signal) => resolveBase(remote, ref, signal),
    async pin(name, commit) {
      await pinCommit(gitDir, name, commit);
    },
    has: (commit) => hasCommit(gitDir, commit),
    async listFiles(commit) {
      const files = (await listTree(gitDir, commit)).filter(({ mode }) => mode !== GITLINK);
      return files.map((file) => ({ path: toText(file.path), oid: file.oid }));
    },
    readFiles: (commit, paths) => readFiles(gitDir, commit, paths),
    diff: (base, commit) => diff(gitDir, base, commit),
    diffText: (base, commit, maxBytes) => diffText(gitDir, base, commit, maxBytes),
    changes: (base, commit) => listChanges(gitDir, base, commit),
    bundle: (base, commit) => bundle(gitDir, base, commit, maxBundleBytes),
    unbundle: (bytes, pinName) => unbundle(gitDir, bytes, pinName),
    tipOf: (branch, signal) => tipOf(remote, branch, signal),
    land: (landing, signal) => land(remote, landing, signal),
    deliver: (delivery, signal) => deliver(remote, delivery, signal),
  };
}
