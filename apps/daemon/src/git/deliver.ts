import { GitError } from "./errors.ts";
import { isRefName, requireCommit } from "./objects.ts";
import { listRemote, type Remote, redact, remoteGit } from "./remote.ts";

export type Delivery = {
  /** The task's own name for its branch, with no number after it. */
  branch: string;
  commit: string;
  /** What the task's last delivery left in the repository. */
  pushed: { branch: string; commit: string } | null;
};

export const PUSH = [
  "push",
  "--porcelain",
  "--no-verify",
  "--no-follow-tags",
  "--no-signed",
  "--recurse-submodules=no",
];
// With `updateInstead` or `ignore`, a repository lets a push move the branch under its user.
const SPARE_CHECKOUTS = "--receive-pack=git -c receive.denyCurrentBranch=refuse receive-pack";
const TAKEN = /^!.*\((stale info|branch is currently checked out)\)$/m;
const MAX_PUSHES = 10;

export async function deliver(
  remote: Remote,
  { branch, commit, pushed }: Delivery,
  signal?: AbortSignal,
): Promise<{ branch: string }> {
  if (!(await isRefName(`refs/heads/${branch}`)))
    throw new GitError(`A delivery needs a name that git takes for a branch; got ${JSON.stringify(branch)}.`);
  await requireCommit(remote.mirror, commit);
  let number = (pushed && numberOf(branch, pushed.branch)) ?? 1;
  for (let pushes = 0; pushes < MAX_PUSHES; pushes++, number++) {
    const { oids, headRef } = await listRemote(remote, signal);
    for (const [ref, oid] of oids)
      if (oid === commit && numberOf(`refs/heads/${branch}`, ref) !== null)
        return { branch: ref.slice("refs/heads/".length) };
    const isOurs = (name: string): boolean => {
      const tip = oids.get(`refs/heads/${name}`);
      if (headRef === `refs/heads/${name}`) return false;
      return tip === undefined || (name === pushed?.branch && tip === pushed.commit);
    };
    while (!isOurs(numbered(branch, number))) number++;
    const name = numbered(branch, number);
    if (await push(remote, name, commit, oids.get(`refs/heads/${name}`), signal)) return { branch: name };
  }
  throw new GitError(`${MAX_PUSHES} names for ${branch} were taken as they were pushed. Try again.`);
}

/** False when the branch is no longer at `expected`, or is checked out. */
async function push(
  remote: Remote,
  branch: string,
  commit: string,
  expected: string | undefined,
  signal?: AbortSignal,
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const guards = pushGuards(remote, ref, expected);
  const result = await remoteGit(remote, [...PUSH, ...guards, "--", remote.url, `${commit}:${ref}`], signal);
  const report = result.stdout.toString();
  if (result.ok || TAKEN.test(report)) return result.ok;
  const words = [result.stderr, /^!\t\S+\t(.*)$/m.exec(report)?.[1]].filter(Boolean).join("\n");
  throw new GitError(
    `${redact(remote.url)} refused the branch ${branch}:\n${words}\nPut that right, then reply to push again.`,
  );
}

export function pushGuards(remote: Remote, ref: string, expected: string | undefined): string[] {
  return [`--force-with-lease=${ref}:${expected ?? ""}`, ...(remote.folder ? [SPARE_CHECKOUTS] : [])];
}

function numbered(branch: string, number: number): string {
  return number === 1 ? branch : `${branch}-${number}`;
}

function numberOf(branch: string, name: string): number | null {
  const match = name.startsWith(branch) ? /^(?:-([1-9]\d*))?$/.exec(name.slice(branch.length)) : null;
  return match && Number(match[1] ?? 1);
}
