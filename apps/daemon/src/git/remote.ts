import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { secretsInText } from "@shonin/core/secrets/variables";
import { createRedactor } from "@shonin/core/text/redact";
import { sendSignal } from "@shonin/host/run/reap";
import { execa } from "execa";
import { ownSecrets } from "../own-secrets.ts";
import { GitError } from "./errors.ts";
import { type GitResult, SAFE_CONFIG, toResult } from "./run.ts";

export type Remote = {
  mirror: string;
  url: string;
  /** The repository's folder, when it is on this machine. */
  folder: string | null;
  timeoutMs: number;
};

export type RemoteRefs = { oids: Map<string, string>; headRef: string | null };

const REMOTE_CONFIG = ["protocol.ext.allow=never", "protocol.fd.allow=never", "protocol.version=2"].flatMap(
  (setting) => ["-c", setting],
);
const KEPT_GIT_VARIABLES = /^GIT_(SSH|SSL_|PROXY_|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))/;
const KILL_GRACE_MS = 2000;

export function toRemote(mirror: string, repo: string, timeoutMs: number): Remote {
  if (/^$|^-|^[\w+.-]+::|\p{Cc}/u.test(repo))
    throw new GitError(
      `A repository must be a folder, or an https, ssh, git or file URL; got ${JSON.stringify(withoutCredentials(repo))}.`,
    );
  if (repo.startsWith("file://"))
    return { mirror, url: repo, folder: URL.canParse(repo) ? folderOf(repo) : null, timeoutMs };
  // As git reads it: a colon before any slash marks a scheme or a host.
  const folder = /^[^/]*:/.test(repo) ? null : resolve(repo);
  return { mirror, url: folder ?? repo, folder, timeoutMs };
}

export async function listRemote(remote: Remote, signal?: AbortSignal): Promise<RemoteRefs> {
  const args = ["ls-remote", "--symref", "--", remote.url, "HEAD", "refs/heads/*", "refs/tags/*"];
  const result = await remoteGit(remote, args, signal);
  if (!result.ok) throw unreachable(remote, result.stderr);
  const text = result.stdout.toString();
  const oids = new Map<string, string>();
  // A tag's commit comes after the tag, as NAME^{}, and replaces it.
  for (const [, oid = "", name = ""] of text.matchAll(/^([0-9a-f]+)\t([^^\n]+)/gm)) oids.set(name, oid);
  return { oids, headRef: /^ref: (.+)\tHEAD$/m.exec(text)?.[1] ?? null };
}

/** Runs git with the user's configuration, for their credentials and URL rewriting. */
export async function remoteGit(
  remote: Remote,
  args: string[],
  signal?: AbortSignal,
  input = "",
): Promise<GitResult> {
  if (signal?.aborted) throw cancelled(remote);
  const child = execa("git", [...SAFE_CONFIG, ...REMOTE_CONFIG, ...args], {
    cwd: "/",
    env: userEnvironment(remote.mirror),
    extendEnv: false,
    // A session of its own has no terminal for ssh to prompt on, and can be stopped as a whole.
    detached: true,
    input,
    encoding: "buffer",
    reject: false,
  });
  const signalGroup = (name: NodeJS.Signals): void => {
    if (child.pid !== undefined) sendSignal(-child.pid, name);
  };
  let stoppedBy: GitError | undefined;
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (cause: GitError): void => {
    stoppedBy ??= cause;
    signalGroup("SIGTERM");
    killTimer ??= setTimeout(() => {
      signalGroup("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
    }, KILL_GRACE_MS);
  };
  const onAbort = (): void => stop(cancelled(remote));
  const timer = setTimeout(() => stop(timedOut(remote)), remote.timeoutMs);
  signal?.addEventListener("abort", onAbort);
  const ended = await child;
  signal?.removeEventListener("abort", onAbort);
  clearTimeout(timer);
  clearTimeout(killTimer);
  if (stoppedBy) throw stoppedBy;
  const result = toResult(ended);
  // A server or a hook can repeat a credential outside any URL.
  const known = createRedactor([...secretsInText(remote.url), ...ownSecrets(process.env)]);
  return { ...result, stderr: known.redact(withoutCredentials(result.stderr)) };
}

export function unreachable(remote: Remote, stderr: string): GitError {
  if (remote.folder !== null && !existsSync(remote.folder))
    return new GitError(
      `There is no folder ${remote.folder}. If a project's repository has moved, say where with \`shonin project set --repo\`, or on the project's page.`,
    );
  if (remote.folder !== null && stderr.includes("does not appear to be a git repository"))
    return new GitError(
      `${remote.folder} is not a git repository. Name the top folder of one, or run "git init" there and commit.`,
    );
  return new GitError(
    `Could not fetch from ${withoutCredentials(remote.url)}:\n${stderr}\n` +
      'Check the address, and that "git ls-remote" reads it without a prompt as the user who runs shonin.',
  );
}

export function cancelled(remote: Remote): GitError {
  return new GitError(`The transfer with ${withoutCredentials(remote.url)} was cancelled.`);
}

function timedOut(remote: Remote): GitError {
  return new GitError(
    `${withoutCredentials(remote.url)} did not finish within ${remote.timeoutMs / 1000} s. Check the network, then try again.`,
  );
}

function folderOf(fileUrl: string): string {
  const { pathname } = new URL(fileUrl);
  return decodeURIComponent(pathname.replace(/%(?![0-9a-f]{2})/gi, "%25"));
}

export function userEnvironment(gitDir: string): NodeJS.ProcessEnv {
  // A local repository's receive hooks inherit this, and must not get the daemon's secrets.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GIT|SHONIN|ANTHROPIC|CLAUDE)_/.test(name) || KEPT_GIT_VARIABLES.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_DIR: gitDir,
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    SSH_ASKPASS: "false",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
  };
}
