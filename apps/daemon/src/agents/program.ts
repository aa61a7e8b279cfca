import { access, constants, stat } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";

/** The absolute path of a program, given as a path or as a name to look for on each PATH in turn. */
export async function findProgram(name: string, paths: (string | undefined)[]): Promise<string | null> {
  // A relative entry of PATH would find a program in the repository.
  const folders = paths
    .flatMap((path) => path?.split(delimiter) ?? [])
    .filter((folder) => isAbsolute(folder));
  const candidates = name.includes("/") ? [resolve(name)] : folders.map((folder) => join(folder, name));
  for (const candidate of candidates) if (await isExecutableFile(candidate)) return candidate;
  return null;
}

async function isExecutableFile(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
