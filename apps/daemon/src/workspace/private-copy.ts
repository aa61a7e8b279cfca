import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, readlink, realpath, rename, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { limitsFor } from "@shonin/core/project/units";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import type { Overlay } from "@shonin/host/run/types";
import { execa } from "execa";
import { lstatOrNull, readOrNull, removeLargeTree } from "../git/disk.ts";
import { parentsOf } from "../git/paths.ts";
import type { Sandbox } from "./sandbox.ts";

/** Files that were taken out of a folder, to be put into others. Nothing writes to them again. */
export type Saved = {
  /** Holds `files`, laid out as in the folder, and `large/N`. */
  path: string;
  /** The real path of the folder that they were made in. */
  madeAt: string;
  /** The outermost paths. */
  outputs: string[];
  /** Those of them that are worth a mount. No commit takes anything from one. */
  large: string[];
  /** The text files and links that name `madeAt`. */
  toRelocate: string[];
};

const leastMountedKb = 4096;
const mountable = /(^|\/)(node_modules|\.venv|venv|\.tox|target)$/;
/** Both share the files' blocks where the file system can. Neither makes a hard link, which a step could write through. */
const copyFlags = process.platform === "darwin" ? ["-Rpc"] : ["-a", "--reflink=auto"];

/** Moves `outputs` out of `folder`. `isPortable` is false if a binary file names that folder. */
export async function saveFiles(
  folder: string,
  outputs: string[],
  path: string,
): Promise<Saved & { isPortable: boolean }> {
  const madeAt = await realpath(folder);
  const naming = await findNaming(madeAt, outputs);
  const toRelocate: string[] = [];
  let isPortable = true;
  for (const each of naming) {
    const file = join(folder, each);
    // Python compiles these again.
    if (/__pycache__\/[^/]+\.pyc$/.test(each)) await rm(file);
    else if ((await lstat(file)).isSymbolicLink() || !(await readFile(file)).includes(0))
      toRelocate.push(each);
    else isPortable = false;
  }

  const large: string[] = [];
  await Promise.all(["files", "large"].map((name) => mkdir(join(path, name), { recursive: true })));
  for (const output of outputs) {
    const from = join(folder, output);
    const isLarge =
      mountable.test(output) && (await lstat(from)).isDirectory() && (await sizeKb(from)) >= leastMountedKb;
    const to = isLarge ? join(path, "large", String(large.push(output) - 1)) : join(path, "files", output);
    await mkdir(dirname(to), { recursive: true });
    await rename(from, to);
  }
  return { path, madeAt, outputs, large, toRelocate, isPortable };
}

/** False if a file or a link stands where one of their folders must be. */
export async function hasRoomFor({ outputs }: Saved, folder: string): Promise<boolean> {
  for (const parent of new Set(outputs.flatMap(parentsOf)))
    if ((await lstatOrNull(join(folder, parent)))?.isDirectory() === false) return false;
  return true;
}

/** Gives `folder` a copy of its own. A large part is an overlay where that works, and only commands then see it. */
export async function copyInto(sandbox: Sandbox, saved: Saved, folder: string): Promise<void> {
  const { path, outputs, large, madeAt, toRelocate } = saved;
  await removeLargeTree(...outputs.map((output) => join(folder, output)).filter((each) => existsSync(each)));
  if (outputs.length > large.length) await copy(`${path}/files/.`, folder);

  const overlays = await readOverlays(folder);
  for (const [index, output] of large.entries()) {
    const [lower, target] = [join(path, "large", String(index)), join(folder, output)];
    await mkdir(target, { recursive: true });
    // The server has to read the report.
    const holdsReport = join(folder, sandbox.settings.report ?? "").startsWith(`${target}/`);
    if (holdsReport || !(await hasOverlays(sandbox))) await copy(`${lower}/.`, target);
    else overlays.push(await addLayer(folder, overlays.length, target, lower));
  }
  if (overlays.length > 0) await writeFileAtomic(overlaysFile(folder), JSON.stringify(overlays));

  const here = await realpath(folder);
  for (const file of here === madeAt ? [] : toRelocate) {
    const target = join(folder, file);
    const overlay = overlays.find((each) => target.startsWith(`${each.path}/`));
    const inside = overlay ? target.slice(overlay.path.length) : "";
    const [from, to] = overlay ? [overlay.lower + inside, overlay.upper + inside] : [target, target];
    await relocate(from, to, (text) => text.replaceAll(asBytes(madeAt), () => asBytes(here)));
  }
}

/** The mounts that a command in `folder` needs. */
export async function readOverlays(folder: string): Promise<Overlay[]> {
  return JSON.parse((await readOrNull(overlaysFile(folder))) ?? "[]");
}

/** Holds what commands have written to the overlays of `folder`. */
export function layersOf(folder: string): string {
  return `${folder}.layers`;
}

/** Turns the overlays into plain folders, for a person or a command that runs outside a namespace. */
export async function flattenOverlays(folder: string): Promise<void> {
  for (const { path, lower, upper, work } of await readOverlays(folder)) {
    const isInPlace =
      (await realpath(path).catch(() => null)) === (await realpath(folder)) + path.slice(folder.length);
    if (!isInPlace || !existsSync(lower)) continue;
    const view = `${work}.view`;
    await mkdir(view, { recursive: true });
    const mounts = ["--dev-bind", "/", "/", "--overlay-src", lower, "--overlay", upper, work, view];
    await execa("bwrap", [...mounts, "cp", ...copyFlags, `${view}/.`, path]);
  }
  await removeLargeTree(layersOf(folder));
}

function overlaysFile(folder: string): string {
  return join(layersOf(folder), "overlays.json");
}

async function addLayer(folder: string, number: number, path: string, lower: string): Promise<Overlay> {
  const [upper, work] = [join(layersOf(folder), `${number}`), join(layersOf(folder), `${number}.work`)];
  await Promise.all([upper, work].map((each) => mkdir(each, { recursive: true })));
  return { path, lower, upper, work };
}

/** It depends on bubblewrap's version, the kernel and the file system, so only a real mount tells. */
export function hasOverlays({ host, run, settings }: Sandbox): Promise<boolean> {
  async function probe(): Promise<boolean> {
    const root = join(host.places.checks, "probe");
    const [folder, lower] = [join(root, "check"), join(root, "lower")];
    await Promise.all(
      [join(folder, "mounted"), join(lower, "seen")].map((each) => mkdir(each, { recursive: true })),
    );
    await writeFile(
      overlaysFile(folder),
      JSON.stringify([await addLayer(folder, 0, join(folder, "mounted"), lower)]),
    );
    const argv = ["/bin/sh", "-c", "[ -d mounted/seen ] && : >mounted/written"] as const;
    const { exitCode } = await run(
      { argv, cwd: folder, env: {}, onOutput() {} },
      limitsFor(settings, "test"),
    );
    await removeLargeTree(root);
    return exitCode === 0;
  }
  if (!host.runner.containment.isIsolated) return Promise.resolve(false);
  host.hasOverlays ??= probe().catch((error: unknown) => {
    // A full disk, say, tells nothing about the next time.
    host.hasOverlays = undefined;
    throw error;
  });
  return host.hasOverlays;
}

async function findNaming(folder: string, outputs: string[]): Promise<string[]> {
  if (outputs.length === 0) return [];
  const roots = outputs.map((output) => `./${output}`);
  const pattern = `*${folder.replace(/[\\*?[]/g, "\\$&")}*`;
  const inFiles = ["-type", "f", "-exec", "grep", "-lF", "--null", "-e", folder, "{}", "+"];
  // grep exits 1 where it finds nothing, and find then does too.
  const { stdout, stderr } = await execa("find", [...roots, "-lname", pattern, "-print0", "-o", ...inFiles], {
    cwd: folder,
    env: { LC_ALL: "C" },
    reject: false,
  });
  if (stderr) throw new Error(`What setup made could not be read: ${stderr.slice(0, 500)}`);
  return stdout.split("\0").flatMap((each) => each.slice(2) || []);
}

async function relocate(from: string, to: string, change: (text: string) => string): Promise<void> {
  const stats = await lstat(from);
  const content = stats.isSymbolicLink() ? await readlink(from, "latin1") : await readFile(from, "latin1");
  const changed = Buffer.from(change(content), "latin1");
  await mkdir(dirname(to), { recursive: true });
  await rm(to, { force: true });
  await (stats.isSymbolicLink() ? symlink(changed, to) : writeFile(to, changed, { mode: stats.mode }));
}

function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

async function copy(from: string, to: string): Promise<void> {
  await execa("cp", [...copyFlags, from, to]);
}

async function sizeKb(path: string): Promise<number> {
  return Number.parseInt((await execa("du", ["-sk", path], { reject: false })).stdout, 10);
}
