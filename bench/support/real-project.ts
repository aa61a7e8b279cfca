import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Client } from "@shonin/client/client";
import type { Settings } from "@shonin/core/project/settings";
import { execa } from "execa";
import { cacheFolder, fingerprint, whenStale } from "../../scripts/cache.mjs";
import type { Daemon } from "./daemon.ts";
import { Missing } from "./needs.ts";
import { commitAll, git } from "./repo.ts";

export type RealProject = {
  id: string;
  /** A clone, which a benchmark may change. */
  repo: string;
  /** Its `setup` prints `setupMarker` first. */
  settings: Settings;
};

export const setupMarker = "The benchmark's setup has begun";

const SOURCE = "zod@4.6.7";
const manifest = {
  name: "bench-project",
  private: true,
  type: "module",
  scripts: { test: "vitest run src/v4/mini" },
  devDependencies: {
    next: "16.5.3",
    react: "19.3.1",
    "react-dom": "19.3.1",
    typescript: "5.9.3",
    vitest: "4.1.12",
  },
};
const vitestConfig = `const src = new URL("src", import.meta.url).pathname;
const alias = [{ find: /^zod(\\/.*)?$/, replacement: \`\${src}$1/index.ts\` }];
export default { resolve: { alias } };
`;
const NETWORK = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** Adds a clone of SHONIN_BENCH_REPO, or of the project that is made from npm, with `files` committed on top. */
export async function addRealProject(
  { client, folder }: Daemon,
  files: Record<string, string> = {},
): Promise<RealProject> {
  const chosen = process.env.SHONIN_BENCH_REPO;
  const repo = clone(chosen ? resolve(process.env.INIT_CWD ?? "", chosen) : await madeFromNpm(), folder);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(repo, name), text);
  commitAll(repo);
  const { id } = await client.createProject({ repo });
  return { id, repo, settings: await markSetup(client, id) };
}

/** A clone in which setup has run, and a way to run more commands there, all without shonin. */
export async function installBare(
  { folder, env }: Daemon,
  { repo, settings }: RealProject,
): Promise<{ cwd: string; run(command: string | false): Promise<void> }> {
  const cwd = clone(repo, folder);
  const shell = execa({ cwd, env: { ...env, ...settings.env, CI: "1" }, extendEnv: false, stdin: "ignore" });
  const run = async (command: string | false): Promise<void> => {
    if (command) await shell("/bin/sh", ["-c", command]);
  };
  await run(settings.setup);
  return { cwd, run };
}

async function markSetup(client: Client, project: string): Promise<Settings> {
  const { settings } = await client.dryRun({ project });
  if (!settings.setup || !settings.test)
    throw new Error(
      "Expected a project with a setup and a test command. Commit a shonin.toml that has both.",
    );
  // The daemon's home is empty, so it knows neither this machine's registry nor the way there.
  const network = Object.entries(process.env).filter(([name]) => NETWORK.test(name));
  const { stdout: registry } = await execa("npm", ["config", "get", "registry"]);
  const patch = {
    setup: `echo "${setupMarker}" && ${settings.setup}`,
    env: {
      ...settings.env,
      ...(Object.fromEntries(network) as Settings["env"]),
      npm_config_registry: registry,
    },
  };
  await client.updateProject(project, { settings: patch });
  return { ...settings, ...patch };
}

function clone(source: string, parent: string): string {
  const repo = mkdtempSync(join(parent, "repo-"));
  git(parent, "clone", "--quiet", "--no-local", source, repo);
  return repo;
}

async function madeFromNpm(): Promise<string> {
  const repo = join(cacheFolder, "bench-project");
  await whenStale(repo, fingerprint(["bench/support/real-project.ts"]), async () => {
    const download = `${repo}.download`;
    await execa("rm", ["-rf", repo, download]);
    for (const folder of [repo, download]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(repo, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    writeFileSync(join(repo, "vitest.config.js"), vitestConfig);
    writeFileSync(join(repo, ".gitignore"), "node_modules\n");
    await npm(repo, "install", "--package-lock-only");
    await execa("tar", ["-xzf", await npm(download, "pack", SOURCE)], { cwd: download });
    for (const name of ["src", "LICENSE"])
      cpSync(join(download, "package", name), join(repo, name), { recursive: true });
    await execa("rm", ["-rf", download]);
    git(repo, "init", "--quiet", "--template=", "--initial-branch=main");
    commitAll(repo);
  });
  return repo;
}

async function npm(cwd: string, ...args: string[]): Promise<string> {
  // Without the prefix, npm would take the folder for a part of shonin.
  const result = await execa("npm", [...args, "--ignore-scripts", "--loglevel=error", "--prefix", cwd], {
    cwd,
    reject: false,
  });
  if (result.failed) throw new Missing(`npm and its registry. ${result.stderr.split("\n")[0]}`);
  return result.stdout;
}
