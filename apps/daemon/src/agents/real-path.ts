import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";

const MAX_LINKS = 40;

/** Where a write to this absolute path would land, even when the file or its folders do not exist yet. */
export async function realPathOf(path: string, linksFollowed = 0): Promise<string> {
  if (linksFollowed > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links`);
  const existing = await realpath(path).catch(() => null);
  if (existing !== null) return existing;
  const folder = await realPathOf(dirname(path), linksFollowed);
  const file = join(folder, basename(path));
  const target = await readlink(file).catch(() => null);
  if (target === null) return file;
  return realPathOf(isAbsolute(target) ? target : `${folder}/${target}`, linksFollowed + 1);
}
