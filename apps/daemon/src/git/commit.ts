import type { Author } from "@shonin/core/api/commit";
import { readCommit } from "./history.ts";
import { checkOid } from "./objects.ts";
import { gitLine, tryGit } from "./run.ts";

/** `previous` is given back in place of a new commit that would differ from it only in its dates. */
export type CommitRequest = { message: string; author: Author; parents: string[]; previous: string | null };

export async function commitTree(gitDir: string, tree: string, request: CommitRequest): Promise<string> {
  const { author, parents, previous } = request;
  const message = `${request.message.replaceAll("\0", "").trim()}\n`;
  // Nothing is added to a person's commit, so there is nothing to commit on top of it.
  if (previous !== null && `${parents}` === previous && (await readCommit(gitDir, previous)).tree === tree)
    return previous;
  if (previous !== null) {
    const format = "--format=%T %P%n%B";
    const known = await tryGit({ gitDir }, ["show", "--no-patch", format, checkOid(previous)]);
    if (known.stdout.toString() === `${tree} ${parents.join(" ")}\n${message}\n`) return previous;
  }
  const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", checkOid(parent)])];
  return gitLine({ gitDir, author }, args, message);
}
