import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { formatSize } from "@shonin/core/project/units";

/** Counting installed dependencies can take minutes. */
const patienceMs = 1500;

const workFolders = ["tasks", "checks", "environments"];

const parts: [label: string, names: string[]][] = [
  ["database", ["database"]],
  ["mirrors", ["mirrors"]],
  ["task folders", ["tasks"]],
  ["check folders", ["checks"]],
  ["environments", ["environments"]],
  ["`verify`", ["verify"]],
  ["logs", ["daemon.log", "daemon.log.1"]],
];

/** One line for the state folder, each worker's folder in it, and its stand-in. None for one that holds nothing. */
export async function describeDiskUse(home: string, standIn: string | null = null): Promise<string[]> {
  const workers = (await namesIn(home)).filter((name) => /^worker-\d+$/.test(name));
  const lines = await Promise.all([
    describeFolder(home, ""),
    ...workers.map((name) => describeFolder(join(home, name), `${name}: `)),
    standIn === null ? null : describeFolder(standIn, `${standIn}: `),
  ]);
  return lines.filter((line) => line !== null);
}

async function describeFolder(folder: string, prefix: string): Promise<string | null> {
  // If `tasks` is a link, the other work folders are beside its target.
  const work = dirname(await realpath(join(folder, "tasks")).catch(() => join(folder, "tasks")));
  const sizes = await Promise.all(
    parts.map(async ([label, names]) => {
      const root = names.some((name) => workFolders.includes(name)) ? work : folder;
      const found = (await namesIn(root)).filter((name) => names.includes(name));
      return found.length === 0 ? [] : [`${label} ${await measure(root, found)}`];
    }),
  );
  return sizes.flat().length === 0 ? null : prefix + sizes.flat().join(", ");
}

/** `du` reports each folder as it leaves it, so one that is stopped has still given a lower bound. */
function measure(cwd: string, names: string[]): Promise<string> {
  return new Promise((resolve) => {
    const options = { cwd, timeout: patienceMs, maxBuffer: 16 * 2 ** 20 };
    execFile("du", ["-kx", "-d", "5", ...names], options, (error, stdout) => {
      if (error?.code === "ENOENT") return resolve("unknown without `du`");
      const size = formatSize(1024 * sumOutermost(stdout));
      // It also fails on a folder that it may not read, or one that has just gone.
      resolve(error ? `at least ${size}` : size);
    });
  });
}

/** A folder's line comes after those of the folders in it, and includes them. */
function sumOutermost(listing: string): number {
  const outermost: { path: string; size: number }[] = [];
  for (const [, size, path = ""] of listing.matchAll(/^(\d+)\t(.*)\n/gm)) {
    while (outermost.at(-1)?.path.startsWith(`${path}/`)) outermost.pop();
    outermost.push({ path, size: Number(size) });
  }
  return outermost.reduce((sum, { size }) => sum + size, 0);
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
