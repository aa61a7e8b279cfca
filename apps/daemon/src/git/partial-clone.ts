import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readOrNull, writeAtomically } from "./disk.ts";
import { GitError } from "./errors.ts";
import { type Remote, remoteGit } from "./remote.ts";
import { git, gitLine, type Place } from "./run.ts";
import { asUser, readUserGit, type UserGit } from "./user-git.ts";

// A partial clone cannot serve a fetch: upload-pack stops at the first object that it lacks. So the mirror
// copies what the clone has, and each commit that a task works on is completed before it is used.

type Clone = NonNullable<UserGit["repo"]>;

// It lets the mirror lack objects. It has no URL, since in a shallow mirror git's lazy fetch calls itself without end.
const PROMISOR = "partial-clone";
const LIST = ["rev-list", "--objects", "--no-object-names"];
// As git itself asks for missing objects.
const FETCH_OBJECTS = [
  ...["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--stdin", "--filter=blob:none"],
  ...["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"],
];

/** If the repository is a partial clone, copies what it has of `tips`, so that a fetch has only refs to set. */
export async function copyPartialClone(remote: Remote, tips: string[]): Promise<void> {
  if (remote.folder === null) return;
  const user = await readUserGit({ remote, checkout: remote.folder });
  if (user.repo === null || promisorOf(user) === undefined) return;
  const mirror = { gitDir: remote.mirror };
  if (!(await isPartial(remote.mirror))) await git(mirror, ["config", `remote.${PROMISOR}.promisor`, "true"]);
  const shallow = await readOrNull(join(user.repo.commonDir, "shallow"));
  if (shallow !== null) {
    const lines = `${shallow}${(await readOrNull(join(remote.mirror, "shallow"))) ?? ""}`.match(/.+\n/g);
    await writeAtomically(join(remote.mirror, "shallow"), [...new Set(lines)].join(""));
  }
  const known = await git(mirror, ["for-each-ref", "--format=^%(objectname)"]);
  const args = [...LIST, "--missing=allow-any", "--ignore-missing", "--stdin", ...tips];
  await copyObjects(user.repo, remote.mirror, await git(asUser(user.repo.gitDir), args, known));
}

/** Brings every file of `commit` into the mirror. What the user's clone lacks, it first fetches for itself. */
export async function completeCommit(remote: Remote, commit: string, signal?: AbortSignal): Promise<void> {
  if (!(await isPartial(remote.mirror))) return;
  // The first round may bring only the trees that name the files.
  for (const _round of ["trees", "files"]) {
    const missing = await listMissing({ gitDir: remote.mirror }, commit);
    if (missing.length === 0) return;
    const user = await readUserGit({ remote, checkout: remote.folder });
    if (user.repo === null) throw incomplete(remote, commit, "It is no longer there.");
    const clone = asUser(user.repo.gitDir);
    const theirs = await listMissing(clone, commit);
    if (theirs.length > 0) {
      const args = [`--git-dir=${clone.gitDir}`, ...FETCH_OBJECTS, "--", promisorOf(user) ?? "origin"];
      const { ok, stderr } = await remoteGit(remote, args, signal, `${theirs.join("\n")}\n`);
      if (!ok) throw incomplete(remote, commit, stderr);
    }
    const reached = await git(clone, [...LIST, "--missing=allow-any", "--stdin"], `${missing.join("\n")}\n`);
    await copyObjects(user.repo, remote.mirror, reached);
  }
}

async function copyObjects(clone: Clone, mirror: string, oids: Buffer): Promise<void> {
  if (oids.length === 0) return;
  const extraEnv = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(clone.commonDir, "objects")) };
  const prefix = join(mirror, "objects/pack/pack");
  const pack = await gitLine({ gitDir: mirror, extraEnv }, ["pack-objects", "--quiet", prefix], oids);
  await writeFile(`${prefix}-${pack}.promisor`, "");
}

function promisorOf({ config }: UserGit): string | undefined {
  const names = [...config].map(
    ([key, value]) => value === "true" && /^remote\.(.+)\.promisor$/.exec(key)?.[1],
  );
  return names.find((name) => typeof name === "string") ?? config.get("extensions.partialclone");
}

async function isPartial(mirror: string): Promise<boolean> {
  return (await readOrNull(join(mirror, "config")))?.includes(`[remote "${PROMISOR}"]`) ?? false;
}

async function listMissing(place: Place, commit: string): Promise<string[]> {
  const listed = await git(place, [...LIST, "--no-walk", "--missing=print", "--ignore-missing", commit]);
  return listed.toString().match(/(?<=^\?)[0-9a-f]+$/gm) ?? [];
}

function incomplete({ folder }: Remote, commit: string, cause: string): GitError {
  return new GitError(
    `${folder} is a partial clone, and the files of ${commit} could not be fetched:\n${cause}\n` +
      'Check that "git fetch" works there without a prompt, then try again.',
  );
}
