import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import { findProgram } from "@shonin/host/run/program";
import { readSmallFile, type Variables } from "./view/paths.ts";

type Commands = Partial<Pick<Settings, "setup" | "build" | "test">>;

const PROJECT_FILES = ["pnpm-lock.yaml", "pnpm-workspace.yaml"];
const MAX_DEPTH = 3;
const MAX_FOLDERS = 200;

/**
 * The variables that keep pnpm on its usual store. An isolated folder is a mount of its own, and pnpm, unable to
 * link into it from the home folder, would start a new store inside it. Told where the store is, it copies.
 */
export async function pnpmStoreVariables(
  folder: string,
  env: Variables,
  commands: Commands,
): Promise<Record<string, string>> {
  if (Object.keys(env).some((name) => /^p?npm_config_store[_-]dir$/i.test(name))) return {};
  const projects = await findProjects(folder);
  // npm warns of the variable in every run, so a project that is npm's goes without.
  if (projects.length === 0 && !(await mayUsePnpm(folder, env, commands))) return {};

  const home = env.HOME ?? homedir();
  const config = join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "pnpm");
  const files = [
    ...[folder, ...projects].flatMap((each) => [join(each, ".npmrc"), join(each, "pnpm-workspace.yaml")]),
    ...[
      env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(home, ".npmrc"),
      join(config, "rc"),
      join(config, "config.yaml"),
    ],
  ];
  // A variable would outrank these.
  const texts = files.map(readSmallFile);
  if (texts.some((text) => /^[ \t]*(store-dir[ \t]*=|storeDir:)/m.test(text))) return {};

  const store = join(env.PNPM_HOME ?? join(env.XDG_DATA_HOME ?? join(home, ".local/share"), "pnpm"), "store");
  // pnpm 11 reads only the second.
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}

/** The outermost folders with a file of pnpm's. */
async function findProjects(root: string): Promise<string[]> {
  const projects: string[] = [];
  const waiting = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of waiting) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    if (entries.some(({ name }) => PROJECT_FILES.includes(name))) projects.push(folder);
    else if (depth < MAX_DEPTH) {
      const inner = entries.filter((entry) => entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name));
      for (const { name } of inner.slice(0, MAX_FOLDERS - waiting.length))
        waiting.push({ folder: join(folder, name), depth: depth + 1 });
    }
  }
  return projects;
}

async function mayUsePnpm(
  folder: string,
  env: Variables,
  { setup, build, test }: Commands,
): Promise<boolean> {
  const commands = [setup, build, test].join("\n");
  if (/\bpnpm[@ ]/.test(commands + readSmallFile(join(folder, "package.json")))) return true;
  if (/\bnpm /.test(commands)) return false;
  const isNpms = await stat(join(folder, "package-lock.json")).catch(() => null);
  return !isNpms && "path" in (await findProgram("pnpm", env.PATH));
}
