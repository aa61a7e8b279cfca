import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { lstatOrNull } from "./disk.ts";
import { GitError } from "./errors.ts";
import { despiteLocks } from "./locks.ts";
import { splitPaths, toText } from "./paths.ts";
import { git, gitFailure, tryGit } from "./run.ts";

/** `path` is a byte string: see paths.ts. */
export type TreeEntry = { path: string; mode: string; oid: string };

export const GITLINK = "160000";
const SYMLINK = "120000";
const OID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

const seenCommits = new LRUCache<string, true>({ max: 1000 });
const answers = new LRUCache<string, Buffer>({
  max: 200,
  maxSize: 16 * 2 ** 20,
  sizeCalculation: (answer, question) => answer.length + question.length,
});

export function checkOid(commit: string): string {
  if (!OID.test(commit)) throw new GitError(`Expected a full commit id; got ${JSON.stringify(commit)}.`);
  return commit;
}

export async function hasCommit(gitDir: string, commit: string): Promise<boolean> {
  if (!OID.test(commit)) return false;
  // A commit stays until the mirror is collected or made anew, and both touch its config.
  const config = await lstatOrNull(join(gitDir, "config"));
  const key = `${gitDir} ${config?.ctimeMs} ${commit}`;
  if (config && seenCommits.has(key)) return true;
  const { ok } = await tryGit({ gitDir }, ["cat-file", "-e", `${commit}^{commit}`]);
  if (ok) seenCommits.set(key, true);
  return ok;
}

export async function requireCommit(gitDir: string, commit: string): Promise<void> {
  if (!(await hasCommit(gitDir, checkOid(commit))))
    throw new GitError(
      `Commit ${commit} is not in the mirror ${gitDir}. Fetch the repository, then try again.`,
    );
}

/** For a command that reads only the objects that it names by their ids. Its output cannot change, so it is kept. */
export async function readObjects(gitDir: string, args: string[]): Promise<Buffer> {
  const question = [gitDir, ...args].join("\0");
  const answer = answers.get(question) ?? (await git({ gitDir }, args));
  answers.set(question, answer);
  return answer;
}

/** Gives the ref's full name. */
export async function pinCommit(gitDir: string, name: string, commit: string): Promise<string> {
  const ref = `refs/shonin/${name}`;
  if (!(await isRefName(ref)))
    throw new GitError(`A pin needs a name that git takes for a ref; got ${JSON.stringify(name)}.`);
  await requireCommit(gitDir, commit);
  const args = ["update-ref", ref, commit];
  const result = await despiteLocks(gitDir, () => tryGit({ gitDir }, args));
  if (!result.ok) throw gitFailure({ gitDir }, args, result.stderr);
  return ref;
}

export async function isRefName(ref: string): Promise<boolean> {
  if (/^refs(\/[\w-]+)+$/.test(ref)) return true;
  return !ref.includes("\0") && (await tryGit({ gitDir: "/dev/null" }, ["check-ref-format", ref])).ok;
}

/** Every file, or only what stands at the top, folders included. */
export async function listTree(
  gitDir: string,
  commit: string,
  depth: "all" | "top" = "all",
): Promise<TreeEntry[]> {
  await requireCommit(gitDir, commit);
  return splitPaths(await readObjects(gitDir, ["ls-tree", depth === "all" ? "-rz" : "-z", commit])).map(
    (line) => {
      const tab = line.indexOf("\t");
      const [mode = "", , oid = ""] = line.slice(0, tab).split(" ");
      return { path: line.slice(tab + 1), mode, oid };
    },
  );
}

/** Follows a symlink only to a file of the same commit. */
export async function readFiles(
  gitDir: string,
  commit: string,
  paths: string[],
): Promise<Record<string, string>> {
  const wanted = new Set(paths);
  const entries = (await listTree(gitDir, commit, paths.some((path) => path.includes("/")) ? "all" : "top"))
    .map((entry) => ({ ...entry, path: toText(entry.path) }))
    .filter(({ path, mode }) => mode !== GITLINK && wanted.has(path));
  if (entries.length === 0) return {};
  const requests = entries.map(({ path, mode, oid }) =>
    mode === SYMLINK && !/[\r\n]/.test(path) ? `${commit}:${path}\n` : `${oid}\n`,
  );
  const output = await git({ gitDir }, ["cat-file", "--batch", "--follow-symlinks"], requests.join(""));
  const found: [string, string][] = [];
  let offset = 0;
  for (const { path } of entries) {
    const start = output.indexOf("\n", offset) + 1;
    const header = output.toString("utf8", offset, start - 1);
    const size = / (\d+)$/.exec(header)?.[1];
    offset = size === undefined ? start : start + Number(size) + 1;
    if (/^[0-9a-f]+ blob \d+$/.test(header)) found.push([path, output.toString("utf8", start, offset - 1)]);
  }
  return Object.fromEntries(found);
}
