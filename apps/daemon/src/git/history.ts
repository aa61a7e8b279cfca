import { type Commit, parseCommit } from "@shonin/host/git/copy-commits";
import { checkOid, readObjects } from "./objects.ts";
import { git, gitLine, tryGit } from "./run.ts";

const messageLength = 600;

export async function isAncestor(gitDir: string, commit: string, of: string): Promise<boolean> {
  return (await tryGit({ gitDir }, ["merge-base", "--is-ancestor", commit, of])).ok;
}

/** Null if they share no history. */
export async function mergeBase(gitDir: string, one: string, other: string): Promise<string | null> {
  return (await tryGit({ gitDir }, ["merge-base", one, other])).stdout.toString().trim() || null;
}

/** The newest of `candidates` that `commit` grew from. */
export async function newestAncestor(
  gitDir: string,
  candidates: string[],
  commit: string,
): Promise<string | null> {
  for (const candidate of candidates.toReversed())
    if (await isAncestor(gitDir, candidate, commit)) return candidate;
  return null;
}

/** Commits by which another copy of the repository can be known: a few tips, and the first commits. */
export async function landmarksOf(gitDir: string): Promise<string[]> {
  const lists = ["--no-walk", "--max-parents=0"].map((which) =>
    tryGit({ gitDir }, ["rev-list", "--all", "--max-count=10", which]),
  );
  return (await Promise.all(lists)).flatMap(({ stdout }) => stdout.toString().match(/\w+/g) ?? []);
}

export async function readCommit(gitDir: string, commit: string): Promise<Commit> {
  return parseCommit((await git({ gitDir }, ["cat-file", "commit", checkOid(commit)])).toString());
}

/** The newest 50 commits that `tip` has and none of `others` has. */
export async function listCommits(
  gitDir: string,
  tip: string,
  others: string[],
): Promise<{ commit: string; author: string; subject: string }[]> {
  const args = [
    "log",
    "--max-count=50",
    "--ignore-missing",
    "--format=%H%x00%an%x00%s",
    tip,
    "--not",
    ...others,
  ];
  const lines = (await gitLine({ gitDir }, args)).split("\n").filter(Boolean);
  return lines.map((line) => {
    const [commit = "", author = "", subject = ""] = line.split("\0").map((field) => field.slice(0, 200));
    return { commit, author, subject };
  });
}

/** The start of the ten newest messages in `range`, which is given by commit ids, for an agent to read. */
export async function recentMessages(gitDir: string, range: string, paths: string[] = []): Promise<string> {
  const args = [
    "--literal-pathspecs",
    "log",
    "-z",
    "--no-merges",
    "--max-count=10",
    "--format=%B",
    range,
    "--",
    ...paths,
  ];
  const messages = (await readObjects(gitDir, args).catch(() => "")).toString().split("\0").filter(Boolean);
  return messages.map((message) => message.trim().slice(0, messageLength).toWellFormed()).join("\n---\n");
}
