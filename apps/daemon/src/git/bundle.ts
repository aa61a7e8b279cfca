import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeTree } from "./disk.ts";
import { type FileSize, GitError, SnapshotTooLargeError } from "./errors.ts";
import { isGitDir } from "./git-dir.ts";
import { pinCommit, requireCommit } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { git, readPast, streamGit, tryGit } from "./run.ts";

export async function bundle(
  gitDir: string,
  base: string,
  commit: string,
  maxBytes: number,
): Promise<Buffer> {
  await requireCommit(gitDir, base);
  // A bundle can hold only what a ref names.
  const ref = await pinCommit(gitDir, `bundled/${commit}`, commit);
  const bytes = await readPast(streamGit({ gitDir }, ["bundle", "create", "-", ref, `^${base}`]), maxBytes);
  if (bytes.length > maxBytes) throw new SnapshotTooLargeError(maxBytes, await largest(gitDir, base, commit));
  return bytes;
}

export async function unbundle(gitDir: string, bytes: Uint8Array, pinName: string): Promise<string> {
  if (!(await isGitDir(gitDir))) throw unreadable(`There is no mirror at ${gitDir}.`);
  const scratch = await mkdtemp(join(gitDir, "bundle-"));
  try {
    const file = join(scratch, "snapshot.bundle");
    await writeFile(file, bytes);
    const result = await tryGit({ gitDir }, ["bundle", "unbundle", file]);
    if (!result.ok) throw unreadable(result.stderr);
    const [commit = ""] = result.stdout.toString().split(" ");
    await pinCommit(gitDir, pinName, commit);
    return commit;
  } finally {
    await removeTree(scratch);
  }
}

async function largest(gitDir: string, base: string, commit: string): Promise<FileSize[]> {
  const changed = new Set(
    splitPaths(await git({ gitDir }, ["diff-tree", "-r", "-z", "--name-only", base, commit])),
  );
  return splitPaths(await git({ gitDir }, ["ls-tree", "-rz", "--long", commit]))
    .flatMap((line) => {
      const [, size, path = ""] = /^\d+ blob \w+ +(\d+)\t(.*)$/s.exec(line) ?? [];
      return changed.has(path) ? [{ path: toText(path), bytes: Number(size) }] : [];
    })
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, 5);
}

function unreadable(cause: string): GitError {
  return new GitError(
    `Could not read the snapshot's bundle:\n${cause}\nFetch the task's base commit first, then try again.`,
  );
}
