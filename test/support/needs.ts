import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * For `describe.skipIf(!needs("redis-server"))`. A missing program is named in the output,
 * and is a failure where SHONIN_TEST_NO_SKIP is set, as it is in CI.
 */
export function needs(...programs) {
  return programs.every((program) => available(program, findProgram(program) !== null));
}

/** The same, for something that only a trial can show, such as a working PID namespace. */
export function available(name, isAvailable) {
  if (isAvailable) return true;
  if (process.env.SHONIN_TEST_NO_SKIP)
    throw new Error(`These tests need ${name}, and may not be skipped here`);
  process.stderr.write(`Skipping tests that need ${name}\n`);
  return false;
}

export function canIsolate() {
  const trial = spawnSync("bwrap", ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"]);
  return available("a working bubblewrap", trial.status === 0);
}

export function findProgram(program) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...debianPostgresFolders(), "/usr/sbin"];
  return folders.map((folder) => join(folder, program)).find(isExecutable) ?? null;
}

function debianPostgresFolders() {
  const root = "/usr/lib/postgresql";
  return existsSync(root) ? readdirSync(root).map((version) => join(root, version, "bin")) : [];
}

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
