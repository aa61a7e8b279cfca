import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const cacheFolder = join(root, ".cache");

/**
 * Calls `make` unless `output` exists and was last made under the same key.
 * @param {string} output
 * @param {string} key
 * @param {() => Promise<void>} make
 */
export async function whenStale(output, key, make) {
  const keyFile = join(cacheFolder, `${basename(output)}.key`);
  if (existsSync(output) && existsSync(keyFile) && readFileSync(keyFile, "utf8") === key) return;
  await make();
  mkdirSync(cacheFolder, { recursive: true });
  writeFileSync(keyFile, key);
}

/** @param {string[]} files Paths from the repository's root. */
export function fingerprint(files) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}
