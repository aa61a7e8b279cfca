import { join } from "node:path";
import { Readable } from "node:stream";
import type { Author } from "@shonin/core/api/commit";
import { execa } from "execa";
import { GitError } from "./errors.ts";
import { type Ended, spawnGit } from "./spawner.ts";

/** Always named in full, so that git never finds a `.git` by itself. */
export type Place = {
  gitDir: string;
  workTree?: string;
  index?: string;
  objects?: string;
  author?: Author;
  config?: [key: string, value: string][];
  /** More variables, for a filter. Those that the server sets come first. */
  extraEnv?: NodeJS.ProcessEnv;
  /** In place of the server's variables, to read a repository as its user does. */
  env?: NodeJS.ProcessEnv;
};

export type GitResult = { ok: boolean; stdout: Buffer; stderr: string };

export const IDENTITY = { name: "shonin", email: "shonin@localhost" };

// Task folders borrow the mirror's objects, so git may not collect them when it likes.
export const SAFE_CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

// A FIFO named .gitignore blocks git for ever.
const TIMEOUT_MS = 15 * 60_000;

/** Runs git on this machine's disk, apart from the user's configuration, and gives its output. */
export async function git(place: Place, args: string[], input?: Buffer | string): Promise<Buffer> {
  const result = await tryGit(place, args, input);
  if (!result.ok) throw gitFailure(place, args, result.stderr);
  return result.stdout;
}

export async function gitLine(place: Place, args: string[], input?: Buffer | string): Promise<string> {
  return (await git(place, args, input)).toString().trim();
}

export async function tryGit(place: Place, args: string[], input: Buffer | string = ""): Promise<GitResult> {
  const { cwd, env } = localOptions(place);
  const config = (place.config ?? []).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
  return toResult(
    await spawnGit({ args: [...SAFE_CONFIG, ...config, ...args], cwd, env, input, timeout: TIMEOUT_MS }),
  );
}

/** For output of any size. Git starts at the first read, and ends when the stream is destroyed. */
export function streamGit(place: Place, args: string[], input: string = ""): Readable {
  async function* chunks(): AsyncGenerator<Buffer> {
    const options = { ...localOptions(place), input, buffer: { stdout: false } } as const;
    const child = execa("git", [...SAFE_CONFIG, ...args], options);
    try {
      for await (const chunk of child.iterable({ binary: true })) yield Buffer.from(chunk);
      const { ok, stderr } = toResult(await child);
      if (!ok) throw gitFailure(place, args, stderr);
    } finally {
      child.kill();
    }
  }
  return Readable.from(chunks(), { objectMode: false });
}

/** Reads until the stream ends or more than `maxBytes` have come. */
export async function readPast(stream: Readable, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return Buffer.concat(chunks);
}

export function toResult(ended: Ended): GitResult {
  if (ended.code === "ENOENT")
    throw new GitError("git could not be started. Install git 2.30 or later, and put it on the PATH.");
  const stderr = Buffer.from(ended.stderr ?? []).toString();
  return {
    ok: !ended.failed,
    stdout: Buffer.from(ended.stdout ?? []),
    stderr: (stderr || ended.shortMessage || "").trim().slice(-4000),
  };
}

export function gitFailure(place: Place, args: string[], stderr: string): GitError {
  return new GitError(
    `git ${args[0]} failed in ${place.workTree ?? place.gitDir}:\n${stderr}\n` +
      "Check that folder's permissions and free space, then try again.",
  );
}

/** What the server's git takes for the user's global attributes file. */
export function globalAttributesFile(gitDir: string): string {
  return join(gitDir, "user/git/attributes");
}

type LocalOptions = {
  cwd: string;
  env: NodeJS.ProcessEnv;
  extendEnv: false;
  encoding: "buffer";
  stripFinalNewline: false;
  reject: false;
};

function localOptions(place: Place): LocalOptions {
  const { name, email } = place.author ?? IDENTITY;
  const env = place.env ?? {
    ...place.extraEnv,
    PATH: process.env.PATH,
    TMPDIR: process.env.TMPDIR,
    DEVELOPER_DIR: process.env.DEVELOPER_DIR,
    // GIT_CONFIG_GLOBAL needs git 2.32, and would leave the global ignore and attributes files in force.
    HOME: "/dev/null",
    XDG_CONFIG_HOME: join(place.gitDir, "user"),
    LC_ALL: "C",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
    GIT_DIR: place.gitDir,
    GIT_WORK_TREE: place.workTree,
    GIT_INDEX_FILE: place.index,
    GIT_OBJECT_DIRECTORY: place.objects,
  };
  const cwd = place.workTree ?? "/";
  return { cwd, env, extendEnv: false, encoding: "buffer", stripFinalNewline: false, reject: false };
}
