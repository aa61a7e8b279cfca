import { withoutCredentials } from "@shonin/core/secrets/urls";
import { GitError } from "./errors.ts";
import { isRefName, requireCommit } from "./objects.ts";
import { pushBranch, whyRefused } from "./push.ts";
import { listRemote, type Remote } from "./remote.ts";

export type Delivery = {
  /** The task's own name for its branch, with no number after it. */
  branch: string;
  commit: string;
  /** The branch of the task's last delivery, and the commits there that may be replaced. */
  pushed: { branch: string; commits: string[] } | null;
};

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
      return tip === undefined || (name === pushed?.branch && pushed.commits.includes(tip));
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
  const result = await pushBranch(remote, { branch, commit, expected }, signal);
  if (result.ok || TAKEN.test(result.stdout.toString())) return result.ok;
  throw new GitError(
    `${withoutCredentials(remote.url)} refused the branch ${branch}:\n${whyRefused(result)}\nPut that right, then reply without words to push again.`,
  );
}

function numbered(branch: string, number: number): string {
  return number === 1 ? branch : `${branch}-${number}`;
}

function numberOf(branch: string, name: string): number | null {
  const match = name.startsWith(branch) ? /^(?:-([1-9]\d*))?$/.exec(name.slice(branch.length)) : null;
  return match && Number(match[1] ?? 1);
}
