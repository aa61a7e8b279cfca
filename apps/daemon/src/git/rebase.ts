import { markTree, type Tick } from "./backlog.ts";
import { GitError } from "./errors.ts";
import { splitPaths, toText } from "./paths.ts";
import { gitFailure, gitLine, tryGit } from "./run.ts";

export type Rebase = { base: string; commit: string; onto: string; tick: Tick | null };

export type Rebased = { commit: string; tree: string; conflicts: { paths: string[]; report: string } | null };

/** What `commit` changes in `base`, as one commit on `onto`, with markers where it conflicts. Null if nothing is left. */
export async function rebase(gitDir: string, { base, commit, onto, tick }: Rebase): Promise<Rebased | null> {
  const place = { gitDir };
  const treeOf = (each: string): Promise<string> => gitLine(place, ["rev-parse", `${each}^{tree}`]);
  // The tick is left out and made again, since ticks on neighbouring lines would conflict.
  const own = await treeOf(commit);
  const work = tick ? await markTree(gitDir, base, own, { ...tick, mark: "none" }) : own;
  // Both sides are made children of the base, which need not be in the target's history.
  const target = await treeOf(onto);
  const sides = await Promise.all(
    [target, work].map((tree) => gitLine(place, ["commit-tree", tree, "-p", base], "Side\n")),
  );
  const { tree: merged, conflicts } = await mergeTrees(gitDir, sides);
  const tree = tick ? await markTree(gitDir, onto, merged, tick) : merged;
  if (!conflicts && tree === target) return null;

  const message = await gitLine(place, ["show", "--no-patch", "--format=%B", commit]);
  return { commit: await gitLine(place, ["commit-tree", tree, "-p", onto], `${message}\n`), tree, conflicts };
}

/** Which of `paths` still hold a marker that a rebase made. Those name a commit, as no example in a document does. */
export async function withConflictMarkers(
  gitDir: string,
  commit: string,
  paths: string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const marker = "^(<{7}|>{7}) [0-9a-f]{40}";
  const found = await tryGit({ gitDir }, [
    "--literal-pathspecs",
    "grep",
    "-lzE",
    marker,
    commit,
    "--",
    ...paths,
  ]);
  return splitPaths(found.stdout).map((name) => toText(name.slice(commit.length + 1)));
}

export async function isAncestor(gitDir: string, commit: string, of: string): Promise<boolean> {
  return (await tryGit({ gitDir }, ["merge-base", "--is-ancestor", commit, of])).ok;
}

/** A snapshot is one commit on the base that its task had at the time. */
export function parentOf(gitDir: string, commit: string): Promise<string> {
  return gitLine({ gitDir }, ["rev-parse", `${commit}^`]);
}

async function mergeTrees(gitDir: string, sides: string[]): Promise<Omit<Rebased, "commit">> {
  const args = ["-c", "core.quotePath=false", "merge-tree", "--write-tree", "--name-only", ...sides];
  const { ok, stdout, stderr } = await tryGit({ gitDir }, args);
  const [head = "", ...messages] = stdout.toString().trim().split("\n\n");
  const [tree = "", ...paths] = head.split("\n");
  if (!/^[0-9a-f]{40,64}$/.test(tree)) {
    if (/usage|unknown rev/.test(stderr))
      throw new GitError("The target has moved, and rebasing needs git 2.38 or later where the worker runs.");
    throw gitFailure({ gitDir }, ["merge-tree"], stderr);
  }
  const lines = messages
    .join("\n")
    .split("\n")
    .filter((line) => !line.startsWith("Auto-merging "));
  return { tree, conflicts: ok ? null : { paths, report: lines.slice(0, 100).join("\n") } };
}
