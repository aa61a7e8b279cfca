import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { plural } from "@shonin/core/text/plural";
import { git, tryGit } from "../repository/git.ts";
import { hasCommit } from "../repository/remotes.ts";
import { say } from "../terminal/output.ts";
import { remoteTip } from "./push.ts";
import type { Destination, Remotes } from "./remotes.ts";

/** A branch of the remote. Its tip has been fetched. */
export type Base = { name: string; tip: string };

/** A chained task goes on top of the earlier task's branch, until that work has reached the remote's trunk. */
export async function chooseBase(
  client: Client,
  { base: remote, forkOwner }: Remotes,
  task: Task,
  wanted: string | undefined,
): Promise<Base> {
  const name = wanted ?? task.merge?.target ?? task.base.ref;
  const trunk = await fetchBase(remote, name);
  const isChained = wanted === undefined && !(trunk && (await contains(remote, trunk, task.base.commit)));
  const earlier = isChained && task.after !== null ? await client.getTask(task.after) : null;
  if (earlier?.branch && earlier.commit === task.base.commit) {
    const base = await fetchBase(remote, earlier.branch);
    if (base) return base;
    // A fork's branch cannot be the base of a pull request upstream, so there the earlier work is a rider.
    if (forkOwner === null) {
      throw new Error(
        `Task ${task.id} builds on task ${earlier.id}, whose branch is not on ${remote.name}. Run \`shonin pr ${earlier.id}\` first, or name another branch with --base.`,
      );
    }
  }
  if (!trunk) {
    const fix = forkOwner === null ? "Push it, or name" : "Name";
    throw new Error(`${remote.name} has no branch "${name}". ${fix} one with --base.`);
  }
  if (task.commit !== null && (await contains(remote, trunk, task.commit))) {
    throw new Error(`${remote.name}/${name} has the work of task ${task.id} already.`);
  }
  return trunk;
}

/** The earlier task of a chain, as it was signed for its own pull request, if the base holds it that way. */
export async function findSignedBase(
  client: Client,
  { base: remote }: Remotes,
  task: Task,
  base: Base,
): Promise<string | undefined> {
  const signed = task.after === null ? null : (await client.getTask(task.after)).signed;
  return signed?.tested === task.base.commit && (await contains(remote, base, signed.commit))
    ? signed.commit
    : undefined;
}

/** Riders are the commits under the task's own that the pull request would publish too. */
export async function checkRiders(
  { base: remote, forkOwner }: Remotes,
  task: Task,
  { name, tip }: Base,
  areAllowed: boolean,
): Promise<void> {
  const log = await git(remote.root, [
    "log",
    "--no-show-signature",
    "--format=  %h %s",
    `${tip}..${task.base.commit}`,
  ]);
  const riders = log.split("\n").filter(Boolean);
  if (riders.length === 0) return;
  const found = `Task ${task.id} builds on ${plural(riders.length, "commit")} that ${remote.name}/${name} lacks:\n${riders.slice(0, 10).join("\n")}`;
  if (areAllowed) return say(found);
  const fix = forkOwner === null ? `Push ${name} first` : "Have them merged there first";
  throw new Error(`${found}\n${fix}, or take them along with --allow-unpushed.`);
}

async function fetchBase(remote: Destination, name: string): Promise<Base | null> {
  const tip = await remoteTip(remote, name);
  if (tip === null) return null;
  if (!(await hasCommit(remote.root, tip))) {
    await git(remote.root, ["fetch", "--quiet", "--no-tags", "--", remote.address, `refs/heads/${name}`]);
  }
  return { name, tip };
}

async function contains({ root }: Destination, { tip }: Base, commit: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", commit, tip])) !== null;
}
