import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { lstatOrNull } from "./disk.ts";
import { GitError } from "./errors.ts";
import { type Origin, parseConfig } from "./origin.ts";
import { userEnvironment } from "./remote.ts";
import { globalAttributesFile, type Place, tryGit } from "./run.ts";

/** How the user's own git is set up. Without a checkout, only their global and system configuration counts. */
export type UserGit = {
  config: Map<string, string>;
  /** A linked worktree has a `gitDir` of its own, and shares `commonDir`. */
  repo: { folder: string; gitDir: string; commonDir: string } | null;
  /** The texts of their rule files, as byte strings. */
  rules: { ignore: string; globalAttributes: string; attributes: string };
};

export async function readUserGit({
  remote,
  checkout,
}: Pick<Origin, "remote" | "checkout">): Promise<UserGit> {
  const gitDir = checkout === null ? remote.mirror : await gitDirOf(checkout);
  const place = asUser(gitDir);
  const [listed, located] = await Promise.all([
    tryGit(place, ["config", "-z", "--list"]),
    checkout === null ? null : tryGit(place, ["rev-parse", "--absolute-git-dir", "--git-common-dir"]),
  ]);
  if (!listed.ok)
    throw new GitError(`Could not read your git configuration:\n${listed.stderr}\nMend it, then try again.`);
  const config = parseConfig(listed.stdout);
  const [own = "", common = ""] = located?.stdout.toString().split("\n") ?? [];
  const repo =
    checkout && located?.ok ? { folder: checkout, gitDir: own, commonDir: resolve("/", common) } : null;
  return { config, repo, rules: await readRules(config, repo) };
}

/** Makes the user's ignore rules and attributes hold in a git directory of the server's making. */
export async function writeRules(gitDir: string, { rules }: UserGit): Promise<void> {
  const files = {
    [join(gitDir, "info/exclude")]: rules.ignore,
    [join(gitDir, "info/attributes")]: rules.attributes,
    [globalAttributesFile(gitDir)]: rules.globalAttributes,
  };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, "latin1");
  }
}

/** For reading the user's own repository with their configuration. */
export function asUser(gitDir: string): Place {
  return { gitDir, env: userEnvironment(gitDir) };
}

/** The remote that the user's checkout was cloned from. */
export function upstreamOf({ config }: UserGit): { name: string; url: string } | null {
  const remotes = [...config].flatMap(([key, url]) => {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    return name === undefined ? [] : { name, url };
  });
  return remotes.find(({ name }) => name === "origin") ?? remotes[0] ?? null;
}

export async function gitDirOf(folder: string): Promise<string> {
  const dotGit = join(folder, ".git");
  return (await lstatOrNull(dotGit)) === null ? folder : dotGit;
}

async function readRules(config: UserGit["config"], repo: UserGit["repo"]): Promise<UserGit["rules"]> {
  const defaults = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const global = (key: string, name: string): Promise<string> => {
    const path = config.get(key)?.replace(/^~(?=\/)/, homedir) ?? join(defaults, name);
    return readRuleFile(resolve(repo?.folder ?? "/", path));
  };
  const info = async (name: string): Promise<string> =>
    repo ? readRuleFile(join(repo.commonDir, "info", name)) : "";
  return {
    // In one file the later line wins, as info/exclude does over the global file.
    ignore: `${await global("core.excludesfile", "ignore")}\n${await info("exclude")}\n`,
    globalAttributes: await global("core.attributesfile", "attributes"),
    attributes: await info("attributes"),
  };
}

/** Like git, this passes over a file that it cannot read, and a byte order mark. */
async function readRuleFile(path: string): Promise<string> {
  return (await readFile(path, "latin1").catch(() => "")).replace(/^\xef\xbb\xbf/, "");
}
