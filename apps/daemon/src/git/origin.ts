import type { Remote } from "./remote.ts";
import { gitLine, tryGit } from "./run.ts";

/** Where a folder's files come from: the project's repository, or a submodule's. */
export type Origin = {
  remote: Remote;
  /** The user's own repository on this machine. No other repository's configuration is ever followed. */
  checkout: string | null;
  isLocalProject: boolean;
  base: string;
  /** The name that the base was given by. Null in a submodule. */
  ref: string | null;
  signal?: AbortSignal;
};

export function originOf(remote: Remote, base: string, ref = "HEAD", signal?: AbortSignal): Origin {
  return { remote, checkout: remote.folder, isLocalProject: remote.folder !== null, base, ref, signal };
}

/**
 * A file of addresses, such as .gitmodules, as a person last committed it. The base of a chained task is
 * another task's work, which must not say where the server connects to.
 */
export async function readCommittedConfig(
  mirror: string,
  commit: string,
  file: string,
): Promise<Map<string, string>> {
  const place = { gitDir: mirror };
  const notByTasks = ["--first-parent", "--invert-grep", "--grep=^Shonin-Task: "];
  const trusted = await gitLine(place, ["rev-list", "-1", ...notByTasks, commit]);
  if (trusted === "") return new Map();
  const args = ["config", "--no-includes", "-z", "--list", `--blob=${trusted}:${file}`];
  return parseConfig((await tryGit(place, args)).stdout);
}

/** Reads `git config -z --list`. The last value of a key wins. */
export function parseConfig(output: Buffer): Map<string, string> {
  const entries = output.toString().matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
  return new Map([...entries].map(([, key = "", value = "true"]) => [key, value]));
}
