import type { LeftOut } from "@shonin/core/api/commit";
import { lstatOrNull } from "./disk.ts";
import { formatSize } from "./errors.ts";
import type { Folder } from "./git-dir.ts";
import { onDisk, splitPaths } from "./paths.ts";
import { git } from "./run.ts";

type Request = { base: string; start: string; present: string[]; maxBytes: number };

// Beside its content, a file costs a header and an entry in a tree, and compression can add to random bytes.
const BYTES_PER_FILE = 128;
const USABLE_SHARE = 0.99;

/** The largest of `present`, without which the snapshot fits. Sizes are those on disk, so that nothing is read. */
export async function findTooLarge(
  agent: Folder,
  { base, start, present, maxBytes }: Request,
): Promise<LeftOut[]> {
  // A restored folder starts with an earlier snapshot's changes, which take up room too.
  const restored =
    start === base ? [] : splitPaths(await git(agent, ["diff-tree", "-r", "-z", "--name-only", base, start]));
  const sizes = new Map<string, number>();
  for (const path of new Set([...present, ...restored]))
    sizes.set(path, (await lstatOrNull(onDisk(agent.workTree, path)))?.size ?? 0);
  const sizeOf = (path: string): number => sizes.get(path) ?? 0;
  const costOf = (path: string): number => sizeOf(path) + path.length + BYTES_PER_FILE;

  let excess = [...sizes.keys()].reduce((sum, path) => sum + costOf(path), 0) - maxBytes * USABLE_SHARE;
  const tooLarge: LeftOut[] = [];
  for (const path of present.toSorted((a, b) => sizeOf(b) - sizeOf(a))) {
    if (excess <= 0) break;
    excess -= costOf(path);
    const reason = `it is ${formatSize(sizeOf(path))}, and a task's changed files may come to ${formatSize(maxBytes)} in all`;
    tooLarge.push({ path, reason, isTooLarge: true });
  }
  return tooLarge;
}
