import { createHash } from "node:crypto";
import { lstat, lutimes, readdir, readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isSetupInput, onlyDownloads } from "@shonin/core/project/dependencies";
import { findProgram } from "@shonin/host/run/program";
import { lstatOrNull } from "../git/disk.ts";
import { GITLINK, listTree, type TreeEntry } from "../git/objects.ts";
import { toText } from "../git/paths.ts";
import type { Sandbox } from "./sandbox.ts";

/** `key` covers what is known beforehand to decide setup's result. Which other files it reads shows as it runs. */
export type SetupInputs = { commit: string; setup: string; key: string; tree: TreeEntry[] };

const toolchains = "node npm pnpm yarn bun python3 uv poetry ruby php java go cargo".split(" ");
const prose = /^(\.|readme|licen[cs]e|change|notice|copying|authors)/i;

export async function readSetupInputs(sandbox: Sandbox, setup: string, commit: string): Promise<SetupInputs> {
  const { mirror, settings, slot } = sandbox;
  const { SHONIN_TASK: task, ...variables } = sandbox.env;
  const [entries, programs, copied] = await Promise.all([
    listTree(mirror.path, commit),
    Promise.all(toolchains.map((name) => identifyProgram(name, variables.PATH))),
    Promise.all(
      settings.copy.map((path) => mirror.localFolder && identifyFiles(join(mirror.localFolder, path))),
    ),
  ]);
  const tree = entries.map((entry) => ({ ...entry, path: toText(entry.path) }));
  // A submodule may hold manifests of its own.
  const manifests = tree.filter(
    ({ path, mode }) => mode === GITLINK || isSetupInput(path) || setup.includes(path),
  );
  const own = [setup.includes("SHONIN_SLOT") && slot, setup.includes("SHONIN_TASK") && task];
  const machine = [process.platform, process.arch, programs];
  const given = [Object.entries(variables).sort(), settings.copy, copied, settings.access];
  return { commit, setup, tree, key: hashOf([setup, manifests, given, own, machine]) };
}

/**
 * Call it just before setup runs in `folder`. The function that it gives lists the files that were read since, by
 * their access times. Where the disk keeps none, that is every file, unless setup only downloads.
 */
export async function watchReads(
  { mirror }: Sandbox,
  { commit, setup, tree }: SetupInputs,
  folder: string,
): Promise<() => Promise<string[]>> {
  const sources = tree
    .filter(({ path, mode }) => mode !== GITLINK && !isSetupInput(path))
    .map(({ path }) => path);
  if (!(await recordsReads(`${folder}.canary`))) {
    const packageFiles = tree.map(({ path }) => path).filter((path) => basename(path) === "package.json");
    const isPlain = onlyDownloads(setup, Object.values(await mirror.readFiles(commit, packageFiles)));
    return async () => (isPlain ? [] : sources);
  }
  const before = new Map<string, number>();
  for (const path of sources) before.set(path, await markUnread(join(folder, path)));
  return async () => {
    const read: string[] = [];
    for (const [path, atimeMs] of before)
      if ((await lstatOrNull(join(folder, path)))?.atimeMs !== atimeMs) read.push(path);
    return read;
  };
}

/** Of the files that setup read, and of the names beside them: a build would also find a file that is new there. */
export function digestOf(tree: TreeEntry[], reads: string[]): string {
  const read = new Set(reads);
  const folders = new Set(reads.filter((path) => !prose.test(basename(path))).map((path) => dirname(path)));
  const names = new Set<string>();
  for (const { path } of tree)
    for (let each = path; each !== "."; each = dirname(each)) if (folders.has(dirname(each))) names.add(each);
  return hashOf([tree.filter(({ path }) => read.has(path)), [...names]]);
}

export function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

/** By default the kernel records only the first read after a write. Gives the access time to compare with. */
async function markUnread(path: string): Promise<number> {
  const stats = await lstatOrNull(path);
  if (
    !stats ||
    stats.atimeMs < stats.mtimeMs ||
    (stats.atimeMs === stats.mtimeMs && process.platform === "linux")
  )
    return stats?.atimeMs ?? 0;
  await lutimes(path, 0, stats.mtime);
  return 0;
}

async function recordsReads(canary: string): Promise<boolean> {
  await writeFile(canary, "?");
  await lutimes(canary, 0, new Date());
  await readFile(canary);
  const { atimeMs } = await lstat(canary);
  await rm(canary);
  return atimeMs > 0;
}

/** An upgrade in place changes no variable. */
async function identifyProgram(name: string, path: string | undefined): Promise<unknown> {
  const found = await findProgram(name, path);
  return "path" in found && [await realpath(found.path), (await stat(found.path)).mtimeMs];
}

async function identifyFiles(path: string): Promise<unknown> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isDirectory()) return [stats?.size, stats?.mtimeMs];
  const names = (await readdir(path, { recursive: true })).sort();
  return Promise.all(names.map(async (name) => [name, (await lstat(join(path, name))).mtimeMs]));
}
