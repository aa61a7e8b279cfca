import type { PathLike, Stats } from "node:fs";
import {
  chmod,
  copyFile,
  lstat,
  readdir,
  readFile,
  rename,
  rm,
  rmdir,
  stat,
  utimes,
  writeFile,
} from "node:fs/promises";
import { execa } from "execa";
import { onDisk, parentsOf } from "./paths.ts";

export async function lstatOrNull(path: PathLike): Promise<Stats | null> {
  return lstat(path).catch(nullIfMissing);
}

/** Null too for a path that leaves `folder`, or leads through a symlink or a `.git`. `path` is a byte string. */
export async function lstatInside(folder: string, path: string): Promise<Stats | null> {
  if (/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path)) return null;
  for (const parent of parentsOf(path))
    if (!(await lstatOrNull(onDisk(folder, parent)))?.isDirectory()) return null;
  return lstatOrNull(onDisk(folder, path));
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

/** Node's rm would queue every file on the daemon's thread pool, so it gets only what the system's leaves. */
export async function removeLargeTree(...paths: string[]): Promise<void> {
  const left: string[] = [];
  // Most are empty or not there, and need no process.
  for (const path of paths) await rmdir(path).catch(({ code }) => code === "ENOENT" || left.push(path));
  if (left.length === 0) return;
  await execa("rm", ["-rf", "--", ...left], { reject: false, stdio: "ignore" });
  await Promise.all(left.map(removeTree));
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
