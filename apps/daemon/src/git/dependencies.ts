import { dependencyFolders } from "@shonin/core/project/dependencies";
import { dependencyFolderOf } from "@shonin/core/verification/protection/classify";
import type { Folder } from "./git-dir.ts";
import { parentsOf, splitPaths } from "./paths.ts";
import { git } from "./run.ts";

export function isDependencyFolder(path: string): boolean {
  return dependencyFolders.some((name) => `/${path}`.endsWith(`/${name}`));
}

/** The folders of dependencies that hold files which setup `made`, and nothing that is tracked or is `work`. */
export async function findSetupsFolders(agent: Folder, made: string[], work: string[]): Promise<string[]> {
  // The innermost, since people keep their own files in `vendor` beside `vendor/bundle`, as they do in `.yarn`.
  const innermost = new Set(made.flatMap((path) => parentsOf(path).findLast(isDependencyFolder) ?? []));
  const folders = [...innermost].filter(
    (path) => dependencyFolderOf(path) !== null && !path.endsWith(".yarn"),
  );
  if (folders.length === 0) return [];
  const tracked = splitPaths(await git(agent, ["ls-tree", "-r", "-d", "-z", "--name-only", "HEAD"]));
  const shared = new Set([...tracked, ...work.flatMap(parentsOf)]);
  return folders.filter((path) => !shared.has(path));
}
