import { resolve } from "node:path";
import type { Author } from "@shonin/core/api/commit";
import type { Mirror } from "./mirror.ts";
import { spawnGit } from "./spawner.ts";

/** Who commits in the project's own folder, if it is on this machine. */
export async function localAuthor(mirror: Mirror): Promise<Partial<Author>> {
  const [name, email] = await Promise.all(
    ["user.name", "user.email"].map((key) => ask(mirror, ["config", key])),
  );
  return { name, email };
}

export async function signsLocally(mirror: Mirror): Promise<boolean> {
  return (await ask(mirror, ["config", "--type=bool", "commit.gpgSign"])) === "true";
}

export async function localHooksFolder(mirror: Mirror): Promise<string | null> {
  const path = await ask(mirror, ["rev-parse", "--git-path", "hooks"]);
  return path && mirror.localFolder ? resolve(mirror.localFolder, path) : null;
}

/** A signer needs its agent's socket and the person's home, and none of the daemon's secrets. */
export function personsEnvironment(): NodeJS.ProcessEnv {
  const isKept = (name: string): boolean =>
    !/^(SHONIN|ANTHROPIC|CLAUDE|GIT)_/.test(name) || name.startsWith("GIT_CONFIG_");
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}

async function ask({ localFolder }: Mirror, args: string[]): Promise<string | undefined> {
  if (localFolder === null) return undefined;
  const request = { args, cwd: localFolder, env: personsEnvironment(), input: "", timeout: 60_000 };
  const { stdout = [] } = await spawnGit(request);
  return Buffer.from(stdout).toString().replace(/\n$/, "") || undefined;
}
