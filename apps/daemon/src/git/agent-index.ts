import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { copyFile, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { deletedSoFar } from "./agent-folder.ts";
import { lstatInside, lstatOrNull } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { joinPaths, splitPaths } from "./paths.ts";
import { type Place, tryGit } from "./run.ts";

const MAX_INDEX_BYTES = 2 ** 30;
const DIFF = ["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=all"];

/** Ignored files that the agent added with `git add --force`, and that the server's index lacks. */
export async function listForced(agent: Folder & Place, known: Set<string>): Promise<string[]> {
  const added = (await listFromIndex(agent, [...DIFF, "--diff-filter=A", "HEAD"])) ?? [];
  const unknown = added.filter((each) => !known.has(each));
  return ignoredAmong(agent, await filesAmong(agent, unknown));
}

/** Files of the base that the agent took out with `git rm --cached`, and that are ignored. */
export async function listRemoved(agent: Folder, base: string): Promise<string[]> {
  const lacking = await listFromIndex(agent, [...DIFF, "--diff-filter=D", base]);
  if (lacking !== null) {
    const files = await filesAmong(agent, lacking);
    if (files.length === 0) return [];
    const ignored = await ignoredAmong(agent, files, ["--no-index"]);
    // An index that was emptied or begun anew lacks most other files too, and so says nothing of these.
    const held = (await listFromIndex(agent, ["ls-files", "-z"])) ?? [];
    if (held.length > files.length - ignored.length) return ignored;
  }
  return ignoredAmong(agent, await filesAmong(agent, await deletedSoFar(agent, base)), ["--no-index"]);
}

/** A copy of the agent's index is read as a list of names, with the server's own git directory. Null if it cannot be. */
async function listFromIndex(agent: Folder & Place, args: string[]): Promise<string[] | null> {
  const index = join(agent.gitDir, "agent.index");
  const copies = await copyIndexFiles(agent, index);
  const isReadable = copies.includes(index) && (await Promise.all(copies.map(isIntact))).every(Boolean);
  const listed = isReadable ? await tryGit({ ...agent, index }, args) : null;
  await Promise.all(copies.map((path) => rm(path)));
  return listed?.ok ? splitPaths(listed.stdout) : null;
}

/** A split index has its larger part in a second file, which git looks for in its git directory. */
async function copyIndexFiles({ gitDir, workTree }: Folder, index: string): Promise<string[]> {
  const dotGit = join(workTree, ".git");
  if (!(await lstatOrNull(dotGit))?.isDirectory()) return [];
  const copies: string[] = [];
  for (const name of (await readdir(dotGit)).filter((each) =>
    /^(index|sharedindex\.[0-9a-f]+)$/.test(each),
  )) {
    const stats = await lstatOrNull(join(dotGit, name));
    if (!stats?.isFile() || stats.size > MAX_INDEX_BYTES) continue;
    const copy = name === "index" ? index : join(gitDir, name);
    await copyFile(join(dotGit, name), copy);
    copies.push(copy);
  }
  return copies;
}

/** Git reads a damaged index without looking at the checksum that ends it. `index.skipHash` writes zeros there. */
async function isIntact(path: string): Promise<boolean> {
  const { size } = await stat(path);
  for (const [algorithm, length] of Object.entries({ sha1: 20, sha256: 32 })) {
    if (size <= length) return false;
    const hash = createHash(algorithm);
    for await (const chunk of createReadStream(path, { end: size - length - 1 })) hash.update(chunk);
    const checksum = await buffer(createReadStream(path, { start: size - length }));
    if (checksum.equals(hash.digest()) || checksum.every((byte) => byte === 0)) return true;
  }
  return false;
}

async function filesAmong({ workTree }: Folder, paths: string[]): Promise<string[]> {
  const files: string[] = [];
  for (const path of paths) {
    const stats = await lstatInside(workTree, path);
    if (stats?.isFile() || stats?.isSymbolicLink()) files.push(path);
  }
  return files;
}

async function ignoredAmong(agent: Place, files: string[], flags: string[] = []): Promise<string[]> {
  if (files.length === 0) return [];
  // check-ignore reads pathspecs, in which a leading colon is magic.
  const input = joinPaths(files.map((path) => `./${path}`));
  const ignored = await tryGit(agent, ["check-ignore", ...flags, "-z", "--stdin"], input);
  return splitPaths(ignored.stdout).map((path) => path.slice("./".length));
}
