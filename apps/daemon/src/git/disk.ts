import type { PathLike, Stats } from "node:fs";
import {
  chmod,
  copyFile,
  lstat,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  utimes,
  writeFile,
} from "node:fs/promises";

export async function lstatOrNull(path: PathLike): Promise<Stats | null> {
  return lstat(path).catch(nullIfMissing);
}

export async function readOrNull(path: string): Promise<string | null> {
  return readFile(path, "utf8").catch(nullIfMissing);
}

export async function writeAtomically(path: string, text: string): Promise<void> {
  await writeFile(`${path}.new`, text);
  await rename(`${path}.new`, path);
}

/** Git re-reads files that are no older than the index, so a copy must not look newer than it is. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const seconds = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, seconds, seconds);
}

/** Also removes read-only folders, such as Go's module cache leaves. Never follows a symlink. */
export async function removeTree(path: string | Buffer): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await unlockTree(Buffer.from(path));
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function unlockFolder(path: string | Buffer): Promise<void> {
  const { mode } = await lstat(path);
  if ((mode & 0o700) !== 0o700) await chmod(path, mode | 0o700);
}

async function unlockTree(path: Buffer): Promise<void> {
  if (!(await lstatOrNull(path))?.isDirectory()) return;
  await unlockFolder(path);
  for (const name of await readdir(path, { encoding: "buffer" }))
    await unlockTree(Buffer.concat([path, Buffer.from("/"), name]));
}

function nullIfMissing(error: NodeJS.ErrnoException): null {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return null;
  throw error;
}
