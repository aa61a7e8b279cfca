import { chmodSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { type Files, makeRepo, type RepoOptions, writeFiles } from "../../../../../test/support/repo.ts";
import { type MirrorOptions, openMirror } from "../mirror.ts";
import { IDENTITY } from "../run.ts";
import { openWorkspace } from "../workspace.ts";

export { gitIn, writeFiles } from "../../../../../test/support/repo.ts";

/** A repository, a folder for everything else, and a mirror that has not been fetched. */
export function makeProject(files: Files = { "a.txt": "a\n" }, options: RepoOptions & MirrorOptions = {}) {
  const repo = makeRepo(files, options);
  onTestFinished(repo.remove);
  const home = dirname(repo.path);
  return { repo, home, mirror: openMirror(join(home, "mirrors/m.git"), repo.path, options) };
}

export async function startTask(project = makeProject()) {
  const { mirror, home } = project;
  const { commit: base, ref } = await mirror.resolveBase();
  const root = join(home, "task");
  const workspace = openWorkspace(mirror, root, base, { ref });
  await workspace.ensureAgentFolder();
  const snapshot = (options = {}) =>
    workspace.snapshot({
      message: "Work",
      author: IDENTITY,
      parents: [base],
      copy: [],
      previous: null,
      ...options,
    });
  const write = (files: Files) => writeFiles(workspace.agentFolder, files);
  return {
    ...project,
    base,
    root,
    workspace,
    agent: workspace.agentFolder,
    check: workspace.checkFolder,
    snapshot,
    write,
    async commitFiles(files: Files) {
      write(files);
      return (await snapshot()).commit;
    },
    /** Takes a snapshot, and lists what it changes. */
    async changed(options = {}) {
      const changes = await mirror.changes(base, (await snapshot(options)).commit);
      return changes.map(({ status, path }) => `${status} ${path}`);
    },
  };
}

/** Makes `home` the only source of the user's git configuration. */
export function useHome(home: string, files: Files = {}) {
  writeFiles(home, files);
  vi.stubEnv("HOME", home);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  for (const name of ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function writeScript(path: string, body: string) {
  writeFiles("/", { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(path, 0o755);
  return path;
}

/** Every file's content by its path, without the top `.git` unless asked. */
export function readFolder(folder: string, { withGit = false } = {}) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => withGit || !path.startsWith(".git/"))
    .filter((path) => lstatSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}
