import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A new repository under `parent`, with `files` committed on main. Gives its path. */
export function makeRepo(parent: string, files: Record<string, string>): string {
  const repo = mkdtempSync(join(parent, "repo-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(repo, name)), { recursive: true });
    writeFileSync(join(repo, name), text);
  }
  git(repo, "init", "--quiet", "--template=", "--initial-branch=main");
  commitAll(repo);
  return repo;
}

export function commitAll(repo: string): void {
  git(repo, "add", "--all");
  git(repo, "commit", "--quiet", "--allow-empty", "--message", "Start");
}

/** Plain git, without this machine's configuration. */
export function git(cwd: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const config = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((each) => [
    "-c",
    each,
  ]);
  return execFileSync("git", [...config, ...args], { cwd, env, encoding: "utf8" }).trim();
}
