import type { Daemon } from "../daemon/connect.ts";
import { git, tryGit } from "./git.ts";

/** What a task on that daemon will lack of this checkout. */
export async function noticesFor({ isLocal }: Pick<Daemon, "isLocal">, root: string): Promise<string[]> {
  return [...(await checkoutNotices(root)), ...(isLocal ? [] : await unpushedNotices(root))];
}

/** What is in the user's checkout, and will not be in a task. */
export async function checkoutNotices(root: string): Promise<string[]> {
  const status = (...args: string[]): Promise<string> => git(root, ["status", "--porcelain", ...args]);
  const [changes, settings] = await Promise.all([
    status("--", ":!shonin.toml"),
    status("--ignored", "--untracked-files=normal", "--", "shonin.toml"),
  ]);
  return [
    changes && "Your uncommitted changes are left alone: a task starts from the last commit.",
    settings && "shonin.toml is not committed as it stands, so it is not in force. Commit it.",
  ].filter(Boolean);
}

/** A server elsewhere sees only what has been pushed. */
async function unpushedNotices(root: string): Promise<string[]> {
  const unpushed = await tryGit(root, ["rev-list", "--max-count=1", "HEAD", "--not", "--remotes"]);
  return unpushed
    ? [
        "Your unpushed commits are not included, unless the server reads this very folder. Push them, and name their branch with --base.",
      ]
    : [];
}
