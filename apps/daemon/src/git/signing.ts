import { join } from "node:path";
import { type Copy, copyCommits } from "@shonin/host/git/copy-commits";
import { GitError } from "./errors.ts";
import { readCommit } from "./history.ts";
import { personsEnvironment } from "./local-config.ts";
import type { Mirror } from "./mirror.ts";
import { tryGit } from "./run.ts";

/** The copies are written to the mirror. Only signing uses the person's repository, for its configuration. */
export function copyInMirror(mirror: Mirror, copy: Copy): Promise<string> {
  const folder = copy.isSigned && mirror.localFolder !== null ? mirror.localFolder : mirror.path;
  const env = { ...personsEnvironment(), GIT_OBJECT_DIRECTORY: join(mirror.path, "objects") };
  return copyCommits({ folder, env }, copy);
}

/**
 * Stores the commits that a client has signed, and holds them to the tested ones.
 * Gives the newest, and the message that differs, if one does.
 */
export async function importSigned(
  { path: gitDir }: Mirror,
  { base, tested }: { base: string; tested: string },
  objects: Buffer[],
): Promise<{ commit: string; message: string | null }> {
  const given: string[] = [];
  for (const object of objects) {
    const { ok, stdout } = await tryGit({ gitDir }, ["hash-object", "-w", "-t", "commit", "--stdin"], object);
    if (!ok) throw new GitError("objects must be commits, as `git cat-file commit` prints them.");
    given.push(stdout.toString().trim());
  }
  const messages: string[] = [];
  const compared = new Set<string>();

  async function compare(original: string, copy: string, isTasks: boolean): Promise<void> {
    if (original === copy || compared.has(original + copy)) return;
    compared.add(original + copy);
    if (!given.includes(copy)) throw differs(copy, original, "parents");
    const [one, other] = await Promise.all([readCommit(gitDir, original), readCommit(gitDir, copy)]);
    if (one.tree !== other.tree) throw differs(copy, original, "files");
    if (one.author !== other.author) throw differs(copy, original, "author");
    if (one.parents.length !== other.parents.length) throw differs(copy, original, "parents");
    if (isTasks && one.message !== other.message) messages.push(other.message.trimEnd());
    for (const [index, parent] of one.parents.entries())
      await compare(parent, other.parents[index] ?? "", isTasks && parent !== base);
  }

  const [commit = ""] = given;
  await compare(tested, commit, true);
  if (!(await readCommit(gitDir, commit)).isSigned) throw new GitError(`Commit ${commit} has no signature.`);
  if (messages.length > 1) throw new GitError("Only one of the task's commits may be reworded.");
  return { commit, message: messages[0] ?? null };
}

function differs(copy: string, original: string, part: string): GitError {
  return new GitError(
    `Commit ${copy} differs from the tested ${original} in its ${part}. Only the message, the committer and the signature may differ.`,
  );
}
