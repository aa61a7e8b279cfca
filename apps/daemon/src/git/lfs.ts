import { randomUUID } from "node:crypto";
import { constants, copyFile, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { headerOf } from "@shonin/core/text/bundle-header";
import type { Work } from "./bundle.ts";
import { lstatOrNull } from "./disk.ts";
import { GitError } from "./errors.ts";
import { checkOid, listTree, pinCommit } from "./objects.ts";
import { type Origin, readCommittedConfig } from "./origin.ts";
import { type Remote, remoteGit } from "./remote.ts";
import { git, gitLine, streamGit } from "./run.ts";
import { readUserGit, type UserGit, upstreamOf } from "./user-git.ts";

// A "pointer" is the small blob that a commit holds. An "object" is the real content, named by its SHA-256.

const MAX_POINTER_BYTES = 1024;
const OBJECTS_PER_PUSH = 500;

/** It lies in the mirror's `objects`, which is all of the mirror that a contained step can read. */
export function lfsStore(mirror: string): string {
  return join(mirror, "objects/shared/lfs");
}

/** Brings the objects of these blobs into the mirror. Gives the blobs whose object cannot be had. */
export async function fetchLfsObjects(origin: Origin, user: UserGit, blobs: string[]): Promise<Set<string>> {
  const { remote, base, signal } = origin;
  const store = lfsStore(remote.mirror);
  const pointers = await readPointers(remote.mirror, blobs);
  const theirs = storeOf(user);
  if (theirs !== null) await copyObjects([...pointers.values()], theirs, store);
  const lacking = async (): Promise<Set<string>> => {
    const held = new Set(await heldIn(store, [...pointers.values()]));
    return new Set([...pointers].filter(([, object]) => !held.has(object)).map(([blob]) => blob));
  };
  if ((await lacking()).size === 0) return new Set();
  const there = user.repo
    ? ["-C", user.repo.folder, `--git-dir=${user.repo.gitDir}`, "-c", `lfs.storage=${store}`]
    : await fromMirror(remote, base);
  await remoteGit(remote, [...there, "lfs", "fetch", "--", upstreamOf(user)?.name ?? "origin", base], signal);
  return lacking();
}

/** Gives the repository the objects that are new in `commit`. A branch must not get there before them. */
export async function pushLfsObjects(remote: Remote, commit: string, signal?: AbortSignal): Promise<void> {
  const objects = await listNewObjects(remote.mirror, commit, "--remotes");
  if (objects.length === 0) return;
  const theirs = storeOf(await readUserGit({ remote, checkout: remote.folder }));
  if (theirs !== null) return copyObjects(objects, lfsStore(remote.mirror), theirs);
  const push = [...(await fromMirror(remote, `${commit}^`)), "lfs", "push", "--object-id", "origin"];
  for (let start = 0; start < objects.length; start += OBJECTS_PER_PUSH) {
    const some = objects.slice(start, start + OBJECTS_PER_PUSH);
    const { ok, stderr } = await remoteGit(remote, [...push, ...some], signal);
    if (!ok)
      throw new GitError(
        `Could not upload the Git LFS files to ${withoutCredentials(remote.url)}:\n${stderr}\n` +
          'Check that "git lfs push" works without a prompt as the user who runs shonin, then try again.',
      );
  }
}

/** A commit whose files are LFS objects. As a bundle's second ref, it lets any git read the bundle. */
export type Carrier = { commit: string; ref: string };

/** Of a snapshot's new objects, which until delivery only this mirror has. Null if `earlier` ones had them all. */
export async function carryLfsObjects(mirror: string, work: Work, earlier: Work[]): Promise<Carrier | null> {
  const newIn = ({ base, commit }: Work): Promise<string[]> =>
    listNewObjects(mirror, checkOid(commit), checkOid(base));
  const carried = new Set((await Promise.all(earlier.map(newIn))).flat());
  const objects = (await newIn(work)).filter((object) => !carried.has(object));
  if (objects.length === 0) return null;
  const place = { gitDir: mirror };
  const paths = objects.map((object) => `${pathIn(lfsStore(mirror), object)}\n`).join("");
  const blobs = await gitLine(place, ["hash-object", "-w", "--no-filters", "--stdin-paths"], paths);
  const entries = blobs.split("\n").map((blob, index) => `100644 blob ${blob}\t${objects[index]}\n`);
  const tree = await gitLine(place, ["mktree"], entries.join(""));
  const commit = await gitLine(place, ["commit-tree", tree], "Git LFS objects\n");
  return { commit, ref: await pinCommit(mirror, `lfs/${work.commit}`, commit) };
}

/** Stores the objects of a bundle that the mirror has just read. */
export async function storeBundledLfsObjects(mirror: string, bundle: Uint8Array): Promise<void> {
  const carrier = /^(\w+) refs\/shonin\/lfs\//m.exec(headerOf(bundle).join("\n"))?.[1];
  if (carrier === undefined) return;
  for (const { path, oid } of await listTree(mirror, carrier, "top"))
    await addObject(lfsStore(mirror), path, (draft) =>
      writeFile(draft, streamGit({ gitDir: mirror }, ["cat-file", "blob", oid])),
    );
}

async function listNewObjects(mirror: string, commit: string, known: string): Promise<string[]> {
  if ((await lstatOrNull(join(lfsStore(mirror), "objects"))) === null) return [];
  const args = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", commit, "--not", known];
  const oids = (await git({ gitDir: mirror }, args)).toString().split("\n").slice(0, -1);
  return heldIn(lfsStore(mirror), [...new Set((await readPointers(mirror, oids)).values())]);
}

/** The object of each of `oids` that is a pointer. */
async function readPointers(gitDir: string, oids: string[]): Promise<Map<string, string>> {
  const sizes = await git({ gitDir }, ["cat-file", "--batch-check"], oids.map((oid) => `${oid}\n`).join(""));
  const small = [...sizes.toString().matchAll(/^(\w+) blob (\d+)$/gm)].filter(
    ([, , size]) => Number(size) < MAX_POINTER_BYTES,
  );
  const output = await git({ gitDir }, ["cat-file", "--batch"], small.map(([, oid]) => `${oid}\n`).join(""));
  const pointers = new Map<string, string>();
  let offset = 0;
  for (const [header, oid = "", size] of small) {
    const start = offset + header.length + 1;
    offset = start + Number(size) + 1;
    const text = output.toString("latin1", start, offset);
    const object = /^version https:\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n/.exec(text)?.[1];
    if (object !== undefined) pointers.set(oid, object);
  }
  return pointers;
}

/** Options that let git-lfs run in the mirror, which has no remote and no .lfsconfig. */
async function fromMirror({ mirror, url, folder }: Remote, commit: string): Promise<string[]> {
  const committed = await readCommittedConfig(mirror, commit, ".lfsconfig");
  const settings = [
    ["lfs.storage", lfsStore(mirror)],
    ["remote.origin.url", folder === null ? url : pathToFileURL(folder).href],
    ...[...committed].filter(([key]) => /^(lfs\.(url|pushurl)|remote\.origin\.lfsurl)$/.test(key)),
  ];
  return ["-C", mirror, ...settings.flatMap(([key, value]) => ["-c", `${key}=${value}`])];
}

function storeOf({ repo, config }: UserGit): string | null {
  return repo && resolve(repo.commonDir, config.get("lfs.storage") ?? "lfs");
}

async function heldIn(store: string, objects: string[]): Promise<string[]> {
  const held: string[] = [];
  for (const object of objects) if (await lstatOrNull(pathIn(store, object))) held.push(object);
  return held;
}

async function copyObjects(objects: string[], from: string, to: string): Promise<void> {
  for (const object of await heldIn(from, objects))
    await addObject(to, object, (draft) => copyFile(pathIn(from, object), draft, constants.COPYFILE_FICLONE));
}

async function addObject(
  store: string,
  object: string,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  const path = pathIn(store, object);
  if (await lstatOrNull(path)) return;
  const draft = join(store, "tmp", randomUUID());
  for (const each of [path, draft]) await mkdir(dirname(each), { recursive: true });
  await write(draft);
  await rename(draft, path);
}

function pathIn(store: string, object: string): string {
  return join(store, "objects", object.slice(0, 2), object.slice(2, 4), object);
}
