import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cache.mjs";

/** Installs what the lock file lists, unless it is there already. Nothing may import a dependency before this. */
export function ensureDependencies() {
  if (isInstalled()) return;
  process.stderr.write("Installing dependencies…\n");
  const args = [
    ...["install", "--no-save", "--include=dev", "--ignore-scripts", "--loglevel=error"],
    // The npm that runs this script passes its own settings down, such as --global or --dry-run.
    ...["--global=false", "--location=project", "--dry-run=false", "--prefix", root],
  ];
  const { status, error } = spawnSync("npm", args, { cwd: root, stdio: ["ignore", "ignore", "inherit"] });
  if (status === 0) return;
  process.stderr.write(`Could not install dependencies${error ? `: ${error.message}` : ""}. Try "npm ci".\n`);
  process.exit(1);
}

function isInstalled() {
  const record = join(root, "node_modules/.package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, "package-lock.json"))).every(
    ([path, wanted]) =>
      path === "" ||
      wanted.optional ||
      (existsSync(join(root, path)) && installed[path]?.version === wanted.version),
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}
