import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lstatInside } from "./disk.ts";
import type { BranchMove } from "./land.ts";
import { pushLfsObjects } from "./lfs.ts";
import { onDisk, splitPaths, toText } from "./paths.ts";
import { type Remote, remoteGit, userEnvironment } from "./remote.ts";
import { type GitResult, git, tryGit } from "./run.ts";

type SavedFile = { path: Buffer; bytes: Buffer; mode: number };

const FETCH = ["fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
const MERGE = ["merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore"];

/** Git's own fast-forward keeps uncommitted work, and stops where it would overwrite any. It is never cut short. */
export async function fastForward(
  remote: Remote,
  checkout: string,
  move: BranchMove,
): Promise<string | null> {
  const { branch, commit } = move;
  const there = (...args: string[]): Promise<GitResult> =>
    remoteGit(remote, [
      "-C",
      checkout,
      `--git-dir=${join(checkout, ".git")}`,
      `--work-tree=${checkout}`,
      ...args,
    ]);
  // The user's own options for this branch could squash, or make a merge commit that nobody tested.
  const merge = (): Promise<GitResult> => there("-c", `branch.${branch}.mergeOptions=`, ...MERGE, commit);

  await pushLfsObjects(remote, commit);
  let result = await there(...FETCH, "--", remote.mirror, commit);
  if (result.ok) result = await merge();
  if (!result.ok && result.stderr.includes("Your local changes")) {
    const files = await findFalselyModified(checkout, move);
    try {
      // A missing file is in no merge's way.
      for (const { path } of files) await rm(path);
      if (files.length > 0) result = await merge();
    } finally {
      if (!result.ok) for (const { path, bytes, mode } of files) await writeFile(path, bytes, { mode });
    }
  }
  return result.ok
    ? null
    : `${branch} is checked out in ${checkout}, and was left as it is. ${obstacle(result.stderr)}`;
}

/**
 * Files of the merge that git calls modified only because they do not convert back to their blob, as with
 * CRLF committed before a `text` rule. Each has exactly the bytes of that blob, or of a fresh checkout of it.
 */
async function findFalselyModified(checkout: string, { from, commit }: BranchMove): Promise<SavedFile[]> {
  const gitDir = join(checkout, ".git");
  const place = { gitDir, workTree: checkout, env: { ...userEnvironment(gitDir), GIT_WORK_TREE: checkout } };
  const merged = new Set(
    splitPaths(await git(place, ["diff-tree", "-r", "-z", "--name-only", from, commit])),
  );
  const fields = splitPaths(
    await git(place, ["diff-files", "-z", "--raw", "--ignore-submodules=all"]),
  ).values();
  const files: SavedFile[] = [];
  for (const header of fields) {
    const name = fields.next().value ?? "";
    const [, , oid] = /^:(100\d+) \1 (\w+) \w+ M$/.exec(header) ?? [];
    const stats = oid !== undefined && merged.has(name) ? await lstatInside(checkout, name) : null;
    if (oid === undefined || !stats?.isFile()) continue;
    const path = onDisk(checkout, name);
    const bytes = await readFile(path);
    const isSameAs = async (...form: string[]): Promise<boolean> => {
      const { ok, stdout } = await tryGit(place, ["cat-file", ...form, oid]);
      return ok && stdout.equals(bytes);
    };
    if ((await isSameAs("blob")) || (await isSameAs("--filters", `--path=${toText(name)}`)))
      files.push({ path, bytes, mode: stats.mode });
  }
  return files;
}

/** Git indents each file that is in the way by a tab. */
function obstacle(stderr: string): string {
  const files = stderr.match(/^\t.+/gm)?.map((line) => `  ${line.trim()}`);
  if (!files) return `Git said:\n${stderr}`;
  const fix = "Commit, stash or move them, and merge again.";
  return ["The merge would overwrite files that are not committed:", ...files, fix].join("\n");
}
