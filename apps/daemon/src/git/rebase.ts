import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { markTree, type Tick } from "./backlog.ts";
import type { Base } from "./base.ts";
import { removeTree } from "./disk.ts";
import { GitError } from "./errors.ts";
import { initGitDir } from "./git-dir.ts";
import { isAncestor, readCommit, recentMessages } from "./history.ts";
import { splitPaths, toText } from "./paths.ts";
import { type GitResult, git, gitFailure, gitLine, tryGit } from "./run.ts";

export type Rebase = {
  base: string;
  commit: string;
  onto: Base;
  /** For the markers of a conflict. */
  name: string;
  /** Whether `commit` is a snapshot that the agent's next one replaces. A person's commit is built on. */
  isReplaceable: boolean;
  tick: Tick | null;
};

type Merged = { tree: string; conflicts: { paths: string[]; report: string } | null };

/** `parents` are those of the agent's next commit. */
export type Rebased = Merged & { commit: string; parents: string[] };

/**
 * The commits from `base` to `commit`, on `onto`, with markers where they conflict. Null if nothing is left.
 * Where a person's commits cannot be moved one by one, they stay as they are, under a merge commit. That is "stuck" if
 * `onto` lacks the base, since the merge would bring in the base's history without its changes.
 */
export async function rebase(gitDir: string, request: Rebase): Promise<Rebased | "stuck" | null> {
  const { base, commit, onto, name, isReplaceable } = request;
  const merged = await mergeWork(gitDir, request);
  if (!merged.conflicts && merged.tree === (await readCommit(gitDir, onto.commit)).tree) return null;

  const range = (
    await gitLine({ gitDir }, ["rev-list", "--reverse", "--parents", `${base}..${commit}`])
  ).split("\n");
  const steps = range.map((line) => line.split(" "));
  const isLinear = steps.every(([, ...parents], index) => `${parents}` === (steps[index - 1]?.[0] ?? base));
  let parent = onto.commit;
  for (const [step = ""] of isLinear ? steps : []) {
    const moved = step === commit ? merged : await mergeWork(gitDir, { ...request, commit: step });
    if (moved.conflicts && !(step === commit && isReplaceable)) break;
    const copy = await copyCommit(gitDir, step, moved.tree, [parent]);
    if (step === commit) return { ...merged, commit: copy, parents: [isReplaceable ? parent : copy] };
    parent = copy;
  }
  if (!(await isAncestor(gitDir, base, onto.commit))) return "stuck";
  const parents = [onto.commit, commit];
  return {
    ...merged,
    parents,
    commit: await copyCommit(gitDir, commit, merged.tree, parents, `Merge ${name}\n`),
  };
}

/** Which of `paths` still hold a marker that a rebase made. Those name a commit, as no example in a document does. */
export async function withConflictMarkers(
  gitDir: string,
  commit: string,
  paths: string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const marker = "^(<{7}|>{7}) ([^ ]+@[0-9a-f]{7}|[0-9a-f]{40})";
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

/** Files whose conflict could not be marked, as in a binary one, and that `commit` still has as the target does. */
export async function findDropped(
  gitDir: string,
  { onto, rebased, paths }: { onto: string; rebased: string; paths: string[] },
  commit: string,
): Promise<string[]> {
  return keptFrom(gitDir, onto, commit, await keptFrom(gitDir, onto, rebased, paths));
}

/** Which of `paths` are files of `onto` that `tree` has unchanged. */
async function keptFrom(gitDir: string, onto: string, tree: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const list = async (...args: string[]): Promise<Set<string>> =>
    new Set(splitPaths(await git({ gitDir }, args)).map(toText));
  const [files, changed] = await Promise.all([
    list("ls-tree", "-r", "-z", "--name-only", onto),
    list("diff-tree", "-r", "-z", "--name-only", onto, tree),
  ]);
  return paths.filter((path) => files.has(path) && !changed.has(path));
}

async function mergeWork(gitDir: string, { base, commit, onto, name, tick }: Rebase): Promise<Merged> {
  // The tick is left out and made again, since ticks on neighbouring lines would conflict.
  const own = (await readCommit(gitDir, commit)).tree;
  const work = tick ? await markTree(gitDir, base, own, { ...tick, mark: "none" }) : own;
  const { tree, conflicts } = await mergeTrees(gitDir, base, {
    [labelOf(onto.ref, onto.commit)]: (await readCommit(gitDir, onto.commit)).tree,
    [labelOf(name, commit)]: work,
  });
  const others =
    conflicts && (await recentMessages(gitDir, `${base}..${onto.commit}`, conflicts.paths.slice(0, 100)));
  const purpose = others
    ? `\n\nThese are the messages of the commits on ${onto.ref} that changed those files:\n${others}`
    : "";
  const unmarked = await keptFrom(gitDir, onto.commit, tree, conflicts?.paths ?? []);
  const sides =
    unmarked.length > 0
      ? `\n\nThese have no markers. They are as on ${onto.ref}, so your change to them is lost unless you make it again: ${unmarked.slice(0, 100).join(", ")}\n` +
        `\`git cat-file --filters ${commit}:PATH\` prints your version, unless you deleted it, and \`git cat-file --filters ${onto.commit}:PATH\` the other.`
      : "";
  return {
    tree: tick ? await markTree(gitDir, onto.commit, tree, tick) : tree,
    conflicts: conflicts && { ...conflicts, report: conflicts.report + sides + purpose },
  };
}

function labelOf(name: string, commit: string): string {
  return `${name
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^-/, "")
    .slice(0, 50)}@${commit.slice(0, 7)}`;
}

/** Git writes into a marker the name that it was given, so each side gets a branch in a repository made for this. */
async function mergeTrees(mirror: string, base: string, sides: Record<string, string>): Promise<Merged> {
  const place = { gitDir: await mkdtemp(join(tmpdir(), "shonin-merge-")), objects: join(mirror, "objects") };
  try {
    await initGitDir(place.gitDir, base);
    // Both sides are made children of the base, which need not be in the target's history.
    await writeFile(join(place.gitDir, "shallow"), `${base}\n`);
    for (const [label, tree] of Object.entries(sides))
      await writeFile(
        join(place.gitDir, "refs/heads", label),
        await git(place, ["commit-tree", tree, "-p", base], "Side\n"),
      );
    const merge = (...flags: string[]): Promise<GitResult> =>
      tryGit(place, ["merge-tree", "--write-tree", "--name-only", ...flags, ...Object.keys(sides)]);
    const { ok, stdout, stderr } = await merge();
    const [head = "", ...messages] = stdout.toString().trim().split("\n\n");
    const [tree = ""] = head.split("\n");
    if (!/^[0-9a-f]{40,64}$/.test(tree)) {
      if (/usage|unknown rev/.test(stderr))
        throw new GitError(
          "The target has moved, and rebasing needs git 2.38 or later where the worker runs.",
        );
      throw gitFailure({ gitDir: mirror }, ["merge-tree"], stderr);
    }
    if (ok) return { tree, conflicts: null };
    // Without -z some names are quoted, and with it the messages are not for reading.
    const [, ...paths] = splitPaths((await merge("-z", "--no-messages")).stdout).map(toText);
    const lines = messages
      .join("\n")
      .split("\n")
      .filter((line) => !line.startsWith("Auto-merging "));
    return { tree, conflicts: { paths, report: lines.slice(0, 100).join("\n") } };
  } finally {
    await removeTree(place.gitDir);
  }
}

/** Keeps the author and the date of writing, as `git rebase` does. */
async function copyCommit(
  gitDir: string,
  commit: string,
  tree: string,
  parents: string[],
  message?: string,
): Promise<string> {
  const original = await readCommit(gitDir, commit);
  const committer = original.committer.replace(/\d+(?= [+-]\d+$)/, String(Math.floor(Date.now() / 1000)));
  const headers = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${original.author}`,
    `committer ${committer}`,
  ];
  return gitLine(
    { gitDir },
    ["hash-object", "-w", "-t", "commit", "--stdin"],
    `${headers.join("\n")}\n\n${message ?? original.message}`,
  );
}
