import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { isAbsolute, join, relative, resolve } from "node:path";
import { UsageError } from "../exit.ts";
import { tryGit } from "./git.ts";

/** A path as the person typed it, from the repository's root. One that is not on disk is taken to be so already. */
export async function backlogPath(root: string | null, typed: string): Promise<string> {
  if (root === null || !existsSync(typed)) return typed;
  const path = relative(root, await realpath(resolve(typed))) || ".";
  if (!/^\.\.(\/|$)/.test(path)) return path;
  if (!isAbsolute(typed) && existsSync(join(root, typed))) return typed;
  throw new UsageError(`${typed} is outside ${root}. A backlog is a file of the repository.`);
}

export async function backlogNotices(root: string | null, path: string): Promise<string[]> {
  const changes = root && (await tryGit(root, ["--literal-pathspecs", "status", "--porcelain", "--", path]));
  return changes
    ? [`${path} has uncommitted changes. Its items and lines are read from the last commit.`]
    : [];
}
