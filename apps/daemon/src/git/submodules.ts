import { createHash } from "node:crypto";
import { join } from "node:path";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { lstatOrNull, readOrNull, writeAtomically } from "./disk.ts";
import { GitError } from "./errors.ts";
import { fetchForeignCommit, isFetched } from "./fetch.ts";
import type { Folder } from "./git-dir.ts";
import { GITLINK, type TreeEntry } from "./objects.ts";
import { type Origin, readCommittedConfig } from "./origin.ts";
import { toText } from "./paths.ts";
import { type Remote, toRemote } from "./remote.ts";
import { type UserGit, upstreamOf } from "./user-git.ts";

// A submodule's commits go into the project's mirror, and its folder is made and read like the one around it.

/** `path` is a byte string. */
export type Submodule = { path: string } & ({ origin: Origin } | { origin: null; problem: string });

/** Brings the commit of each submodule among `entries` into the mirror. Nested ones take another call. */
export async function fetchSubmodules(
  parent: Origin,
  user: UserGit,
  entries: TreeEntry[],
): Promise<Submodule[]> {
  const links = entries.filter(({ mode }) => mode === GITLINK);
  if (links.length === 0) return [];
  const declared = await readCommittedConfig(parent.remote.mirror, parent.base, ".gitmodules");
  const submodules: Submodule[] = [];
  for (const link of links) {
    try {
      submodules.push({ path: link.path, origin: await fetchSubmodule(parent, user, declared, link) });
    } catch (error) {
      if (!(error instanceof GitError) || parent.signal?.aborted) throw error;
      submodules.push({ path: link.path, origin: null, problem: error.message });
    }
  }
  return submodules;
}

export function submoduleFolder({ mirror, gitDir, workTree }: Folder, path: string): Folder {
  const name = createHash("sha256").update(path).digest("hex").slice(0, 16);
  return { mirror, gitDir: join(gitDir, "submodules", name), workTree: join(workTree, toText(path)) };
}

/** So that a snapshot need not list the whole tree to find them. */
export async function recordSubmodules(folder: Folder, submodules: Submodule[]): Promise<void> {
  await writeAtomically(
    join(folder.gitDir, "submodules.json"),
    JSON.stringify(submodules.map(({ path }) => path)),
  );
}

export async function listSubmodules(folder: Folder): Promise<string[]> {
  return JSON.parse((await readOrNull(join(folder.gitDir, "submodules.json"))) ?? "[]");
}

async function fetchSubmodule(
  parent: Origin,
  user: UserGit,
  declared: Map<string, string>,
  { path, oid }: TreeEntry,
): Promise<Origin> {
  const { mirror, timeoutMs } = parent.remote;
  const name = [...declared]
    .map(([key, value]) => value === toText(path) && /^submodule\.(.+)\.path$/.exec(key)?.[1])
    .find((each) => typeof each === "string");
  const setting = (key: string): string | undefined =>
    user.config.get(`submodule.${name}.${key}`) ?? declared.get(`submodule.${name}.${key}`);
  const upstream = (): Remote => {
    const url = setting("url");
    if (!url) throw new GitError(".gitmodules gives no URL for it.");
    if (setting("update") === "none") throw new GitError('It is set to "update = none".');
    const remote = toRemote(mirror, resolveUrl(url, upstreamOf(user)?.url ?? parent.remote.url), timeoutMs);
    if (!parent.isLocalProject && (remote.folder !== null || /^file:/i.test(remote.url)))
      throw new GitError(
        `Its URL, ${withoutCredentials(url)}, is a local path, and the project is not local.`,
      );
    return remote;
  };

  const checkout = await findCheckout(user, toText(path), name);
  const local = checkout === null ? null : toRemote(mirror, checkout, timeoutMs);
  const origin = { ...parent, checkout, base: oid, ref: null, remote: local ?? upstream() };
  if (await isFetched(mirror, oid)) return origin;
  if (local && (await fetchForeignCommit(local, oid, parent.signal)).ok) return origin;
  const remote = upstream();
  const { ok, stderr } = await fetchForeignCommit(remote, oid, parent.signal);
  if (!ok) throw new GitError(`Could not fetch ${oid} from ${withoutCredentials(remote.url)}:\n${stderr}`);
  return origin;
}

async function findCheckout(
  { repo }: UserGit,
  path: string,
  name: string | undefined,
): Promise<string | null> {
  if (repo === null || path.split("/").includes("..")) return null;
  if (await lstatOrNull(join(repo.folder, path, ".git"))) return join(repo.folder, path);
  if (name === undefined || name.split("/").includes("..")) return null;
  for (const gitDir of [repo.gitDir, repo.commonDir])
    if (await lstatOrNull(join(gitDir, "modules", name, "HEAD"))) return join(gitDir, "modules", name);
  return null;
}

/** As git does: each `../` takes one name off the parent's URL, which may have the form `host:path`. */
function resolveUrl(url: string, parent: string): string {
  const steps = /^(\.\.?\/)+/.exec(url)?.[0];
  if (steps === undefined) return url;
  let prefix = parent.replace(/\/*$/, "/");
  for (const _step of steps.matchAll(/\.\.\//g)) prefix = prefix.replace(/[^/:]+\/$/, "");
  return prefix + url.slice(steps.length);
}
