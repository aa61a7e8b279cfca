import { copyFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { lstatInside, lstatOrNull } from "./disk.ts";
import type { Folder } from "./git-dir.ts";
import { joinPaths, splitPaths } from "./paths.ts";
import { type Place, tryGit } from "./run.ts";

const MAX_INDEX_BYTES = 2 ** 30;

/**
 * Ignored files that the agent added with `git add --force`, and that the server's index lacks.
 * A copy of the agent's index is read as a list of names, with the server's own git directory.
 */
export async function listForced(agent: Folder & Place, known: Set<string>): Promise<string[]> {
  const copies = await copyIndexFiles(agent);
  const args = [
    "diff-index",
    "--cached",
    "-z",
    "--name-only",
    "--diff-filter=A",
    "--ignore-submodules=all",
    "HEAD",
  ];
  const theirs = { ...agent, index: join(agent.gitDir, "agent.index") };
  const added = copies.length === 0 ? [] : splitPaths((await tryGit(theirs, args)).stdout);
  await Promise.all(copies.map((path) => rm(path)));

  const files: string[] = [];
  for (const path of added.filter((each) => !known.has(each))) {
    const stats = await lstatInside(agent.workTree, path);
    if (stats?.isFile() || stats?.isSymbolicLink()) files.push(path);
  }
  if (files.length === 0) return [];
  // check-ignore reads pathspecs, in which a leading colon is magic.
  const input = joinPaths(files.map((path) => `./${path}`));
  const ignored = await tryGit(agent, ["check-ignore", "-z", "--stdin"], input);
  return splitPaths(ignored.stdout).map((path) => path.slice("./".length));
}

/** A split index has its larger part in a second file, which git looks for in its git directory. */
async function copyIndexFiles({ gitDir, workTree }: Folder): Promise<string[]> {
  const dotGit = join(workTree, ".git");
  if (!(await lstatOrNull(dotGit))?.isDirectory()) return [];
  const copies: string[] = [];
  for (const name of (await readdir(dotGit)).filter((each) =>
    /^(index|sharedindex\.[0-9a-f]+)$/.test(each),
  )) {
    const stats = await lstatOrNull(join(dotGit, name));
    if (!stats?.isFile() || stats.size > MAX_INDEX_BYTES) continue;
    const copy = join(gitDir, name === "index" ? "agent.index" : name);
    await copyFile(join(dotGit, name), copy);
    copies.push(copy);
  }
  return copies;
}
