import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { git, tryGit } from "../repository/git.ts";

export type Range = { gitDir: string; commit: string; base: { ref: string; commit: string } };

const usualBases = ["origin/main", "origin/master", "main", "master"];
const deepen =
  "This is a shallow clone. Fetch the rest with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or give actions/checkout `fetch-depth: 0`.";

/** HEAD, and the commit where it parted from `given` or from the default branch. */
export async function findRange(root: string, given: string | undefined): Promise<Range> {
  const commitOf = (name: string): Promise<string | null> =>
    tryGit(root, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`]);
  const isShallow = (await git(root, ["rev-parse", "--is-shallow-repository"])) === "true";
  const gitDir = await realpath(resolve(root, await git(root, ["rev-parse", "--git-common-dir"])));
  const commit = await commitOf("HEAD");
  if (commit === null) throw new Error("HEAD has no commit yet. Commit your work, then try again.");

  // A checkout in CI has its branches only as the remote's.
  const names =
    given === undefined ? [...(await defaultBranches(root)), ...usualBases] : [given, `origin/${given}`];
  for (const ref of names) {
    const tip = await commitOf(ref);
    if (tip === null || tip.startsWith("^")) continue;
    const shared = await tryGit(root, ["merge-base", commit, tip]);
    if (shared !== null) return { gitDir, commit, base: { ref, commit: shared } };
    throw new Error(
      `HEAD and ${ref} share no commit here. ${isShallow ? deepen : "Name another base with --base."}`,
    );
  }
  const problem =
    given === undefined
      ? "Found no default branch, main or master to compare with. Name one with --base."
      : `There is no branch, tag or commit ${JSON.stringify(given)} to compare with.`;
  throw new Error(isShallow ? `${problem} ${deepen}` : problem);
}

/** Each remote's, with origin's first. */
async function defaultBranches(root: string): Promise<string[]> {
  const listed = await git(root, ["for-each-ref", "--format=%(symref:lstrip=2)", "refs/remotes/*/HEAD"]);
  const names = listed.split("\n").filter(Boolean);
  return [...names.filter((name) => name.startsWith("origin/")), ...names];
}
