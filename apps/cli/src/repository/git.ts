import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { hasCode } from "@shonin/host/files/error-code";

/** Git ran, and refused. The message is its own. */
export class GitError extends Error {}

/** Git in the user's own repository. Gives stdout, without its last newline. */
export async function git(
  folder: string,
  args: string[],
  env: NodeJS.ProcessEnv = process.env,
): Promise<string> {
  // Without this, even `git status` writes the user's index.
  const all = ["--no-optional-locks", "-C", folder, ...args];
  try {
    const { stdout } = await promisify(execFile)("git", all, { env, maxBuffer: 2 ** 28 });
    return stdout.replace(/\n$/, "");
  } catch (error) {
    if (hasCode(error, "ENOENT")) throw new Error("git is not on PATH. Install it, and try again.");
    if (!(error instanceof Error && "stderr" in error)) throw error;
    throw new GitError(
      String(error.stderr)
        .replace(/^(fatal|error): /, "")
        .trim() || error.message,
    );
  }
}

/** For a question that git answers by failing. */
export function tryGit(folder: string, args: string[]): Promise<string | null> {
  return git(folder, args).catch((error: unknown) => {
    if (error instanceof GitError) return null;
    throw error;
  });
}
