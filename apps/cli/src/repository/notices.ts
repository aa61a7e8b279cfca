import { git } from "./git.ts";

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
