import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { secretsInFile } from "@shonin/core/secrets/files";

/** `copy` can name a folder of data. These bound the reading, and the cost of searching all output. */
const most = { entries: 500, fileBytes: 256 * 1024, secrets: 500 };

/** The secrets in the files that `copy` names, as each of `folders` has them. Named files come first. */
export async function copiedSecrets(folders: string[], copy: string[]): Promise<string[]> {
  const secrets = new Set<string>();
  for (const folder of folders) {
    const root = await realpath(folder).catch(() => null);
    const paths = root === null ? [] : copy.map((path) => join(root, path));
    for (const path of paths) {
      const real = await realpath(path).catch(() => null);
      const stats = real?.startsWith(`${root}/`) ? await stat(real).catch(() => null) : null;
      if (stats?.isDirectory()) {
        const names = await readdir(path).catch(() => []);
        paths.push(
          ...names.slice(0, Math.max(0, most.entries - paths.length)).map((name) => join(path, name)),
        );
      } else if (stats?.isFile() && stats.size <= most.fileBytes) {
        const text = await readFile(path, "utf8").catch(() => "");
        if (!text.includes("\0")) for (const secret of secretsInFile(text)) secrets.add(secret);
      }
    }
  }
  return [...secrets].slice(0, most.secrets);
}
