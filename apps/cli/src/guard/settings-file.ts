import { constants, existsSync, lstatSync } from "node:fs";
import { access, mkdir, readFile, rm, rmdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { messageOf } from "../exit.ts";
import { repositoryRoot } from "../repository/root.ts";

export type Scope = { user?: boolean; repo?: string };

/** Null stands for no file. */
type Edit = (text: string | null) => string | null;

export async function settingsPath({ user, repo }: Scope): Promise<string> {
  if (user) return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
  return join(await repositoryRoot(repo), ".claude", "settings.json");
}

export async function editSettings(
  path: string,
  edit: Edit,
): Promise<{ changed: boolean; text: string | null }> {
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const before = existsSync(path) ? decoder.decode(await readFile(path)) : null;
    const text = edit(before);
    if (text === before) return { changed: false, text };
    if (text === null) await remove(path);
    else if (before === null) await create(path, text);
    else await replace(path, text);
    return { changed: true, text };
  } catch (error) {
    throw new Error(`Left ${path} as it was: ${messageOf(error)}. Mend that, and run this again.`);
  }
}

async function create(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

async function replace(path: string, text: string): Promise<void> {
  // A rename would replace even a read-only file.
  await access(path, constants.W_OK);
  await writeFileAtomic(path, text);
}

async function remove(path: string): Promise<void> {
  if (lstatSync(path).isSymbolicLink()) return replace(path, "{}\n");
  await rm(path);
  // This fails, as it should, if the folder holds anything else.
  await rmdir(dirname(path)).catch(() => {});
}
