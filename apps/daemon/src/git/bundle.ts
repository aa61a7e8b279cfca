import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { headerOf } from "@shonin/core/text/bundle-header";
import { readOrNull, removeTree } from "./disk.ts";
import { type FileSize, GitError, SnapshotTooLargeError } from "./errors.ts";
import { isGitDir } from "./git-dir.ts";
import { isAncestor } from "./history.ts";
import { type Carrier, carryLfsObjects } from "./lfs.ts";
import { pinCommit, requireCommit } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { git, gitLine, readPast, streamGit, tryGit } from "./run.ts";

export type Work = { base: string; commit: string };

const incrementRef = "refs/shonin/increment";

/**
 * A snapshot as a git bundle, with its new LFS objects. It needs only its base, unless it can lean on `earlier`
 * snapshots: then it is an "increment", which leaves out what they hold and needs them too.
 */
export async function bundle(gitDir: string, work: Work, earlier: Work[], maxBytes: number): Promise<Buffer> {
  const { base, commit } = work;
  await requireCommit(gitDir, base);
  const leanedOn = await onSameHistory(gitDir, base, earlier);
  const carrier = await carryLfsObjects(gitDir, work, leanedOn);
  // The size of LFS files was checked when the snapshot was taken.
  const limit = carrier ? Number.POSITIVE_INFINITY : maxBytes;
  const bytes =
    leanedOn.length === 0
      ? await create(gitDir, commit, [base], limit, carrier ? [carrier.ref] : [])
      : await createIncrement(gitDir, work, leanedOn, carrier, limit);
  if (!bytes) throw new SnapshotTooLargeError(maxBytes, await largest(gitDir, base, commit));
  return bytes;
}

/** Null for a bundle that needs only its base. */
export function readIncrement(bytes: Uint8Array): { base: string; earlier: string[] } | null {
  const header = headerOf(bytes);
  const marked = (mark: string): string[] =>
    header.flatMap((line) => new RegExp(`^-(\\w+) ${mark}$`).exec(line)?.[1] ?? []);
  const [base] = marked("base");
  const isIncrement = header.some((line) => line.replace(/^\w+ /, "") === incrementRef);
  return isIncrement && base ? { base, earlier: marked("snapshot") } : null;
}

/** How far back to go, and how large that may be: the first that fits is taken. */
const historyLimits = [
  ...[100, 30, 10, 5, 3, 2].map((depth) => ({ depth, maxBytes: 16 * 2 ** 20 })),
  { depth: 1, maxBytes: 100 * 2 ** 20 },
];

/**
 * `tip` and the recent commits under it, down to those that `findSaved` picks out. No bytes if `tip` alone is
 * too large, or is the edge of a shallow clone, whose parents no bundle could name.
 */
export async function bundleHistory(
  gitDir: string,
  tip: string,
  findSaved: (commits: string[]) => Promise<string[]>,
  limits: typeof historyLimits = historyLimits,
): Promise<{ commits: string[]; bytes: Buffer | null }> {
  const shallow = (await readOrNull(join(gitDir, "shallow")))?.toString().split("\n") ?? [];
  for (const { depth, maxBytes } of limits) {
    const recent = await listCommits(gitDir, [`--max-count=${depth}`, "--boundary", tip]);
    const older = recent.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
    const inside = recent.filter((line) => !line.startsWith("-"));
    const edges = [
      ...older,
      ...inside.filter((each) => shallow.includes(each)),
      ...(await findSaved(inside)),
    ];
    const commits = await listCommits(gitDir, [tip, "--not", ...edges]);
    if (commits.length === 0) break;
    // The mirror of a partial clone lacks the files of older commits.
    const bytes = await create(gitDir, tip, edges, maxBytes).catch((error: unknown) => {
      if (error instanceof GitError && depth > 1) return null;
      throw error;
    });
    if (bytes) return { commits, bytes };
  }
  return { commits: [tip], bytes: null };
}

/** Gives the bundle's commit, which no ref names yet. */
export async function unbundle(gitDir: string, bytes: Uint8Array): Promise<string> {
  if (!(await isGitDir(gitDir))) throw unreadable(`There is no mirror at ${gitDir}.`);
  const scratch = await mkdtemp(join(gitDir, "bundle-"));
  try {
    const file = join(scratch, "snapshot.bundle");
    await writeFile(file, bytes);
    const result = await tryGit({ gitDir }, ["bundle", "unbundle", file]);
    if (!result.ok) throw unreadable(result.stderr);
    const [commit = ""] = result.stdout.toString().split(" ");
    return commit;
  } finally {
    await removeTree(scratch);
  }
}

/** Null if it is over `maxBytes`. */
async function create(
  gitDir: string,
  commit: string,
  without: string[],
  maxBytes: number,
  moreRefs: string[] = [],
): Promise<Buffer | null> {
  // A bundle can hold only what a ref names.
  const ref = await pinCommit(gitDir, `bundled/${commit}`, commit);
  const args = ["bundle", "create", "-", ref, ...moreRefs, ...without.map((each) => `^${each}`)];
  const bytes = await readPast(streamGit({ gitDir }, args), maxBytes);
  return bytes.length > maxBytes ? null : bytes;
}

/**
 * Attempts are siblings, and `git bundle create` leaves out only what a commit's ancestors hold. So the header
 * is written here, over a thin pack. The base comes first, where the store looks for it.
 */
async function createIncrement(
  gitDir: string,
  { base, commit }: Work,
  earlier: Work[],
  carrier: Carrier | null,
  maxBytes: number,
): Promise<Buffer | null> {
  const known = [base, ...earlier.map((each) => each.commit)];
  const revisions = [commit, ...(carrier ? [carrier.commit] : []), ...known.map((each) => `^${each}`)];
  const edges = (await listCommits(gitDir, ["--boundary", ...revisions])).filter(
    (line) => line.startsWith("-") && !known.includes(line.slice(1)),
  );
  const header = [
    commit.length === 64 ? "# v3 git bundle\n@object-format=sha256" : "# v2 git bundle",
    ...known.map((each) => `-${each} ${each === base ? "base" : "snapshot"}`),
    ...edges,
    `${commit} ${incrementRef}`,
    ...(carrier ? [`${carrier.commit} ${carrier.ref}`] : []),
  ];
  // Only with --shallow and --no-sparse does git look into the trees of commits that are not ancestors.
  const args = ["pack-objects", "--stdout", "--revs", "--thin", "--shallow", "--no-sparse", "--quiet"];
  const pack = await readPast(streamGit({ gitDir }, args, `${revisions.join("\n")}\n`), maxBytes);
  return pack.length > maxBytes ? null : Buffer.concat([Buffer.from(`${header.join("\n")}\n\n`), pack]);
}

/** A base that was rewritten away may be lost, and must not take later work with it. */
async function onSameHistory(gitDir: string, base: string, earlier: Work[]): Promise<Work[]> {
  const kept: Work[] = [];
  for (const each of earlier)
    if (each.base === base || (await isAncestor(gitDir, each.base, base))) kept.push(each);
  return kept;
}

async function listCommits(gitDir: string, args: string[]): Promise<string[]> {
  return (await gitLine({ gitDir }, ["rev-list", ...args])).split("\n").filter(Boolean);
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
