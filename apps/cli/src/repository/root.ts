import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { GitError, git } from "./git.ts";

/** The real path of the repository that `folder` is in. */
export async function repositoryRoot(folder: string = "."): Promise<string> {
  try {
    return await realpath(await git(folder, ["rev-parse", "--show-toplevel"]));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new GitError(
      `Expected a git repository at ${resolve(folder)}. Run this inside one, or name one with --repo.\ngit says: ${error.message}`,
    );
  }
}
