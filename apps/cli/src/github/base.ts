import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { git, tryGit } from "../repository/git.ts";
import { hasCommit } from "../repository/remotes.ts";
import { type Destination, remoteTip } from "./push.ts";

/** A branch of the remote. Its tip has been fetched. */
export type Base = { name: string; tip: string };

/** A chained task goes on top of the earlier task's branch, until that work has reached the remote's trunk. */
export async function chooseBase(
  client: Client,
  remote: Destination,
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
    throw new Error(
      `Task ${task.id} builds on task ${earlier.id}, whose branch is not on ${remote.name}. Run \`shonin pr ${earlier.id}\` first, or name another branch with --base.`,
    );
  }
  if (!trunk) throw new Error(`${remote.name} has no branch "${name}". Push it, or name one with --base.`);
  if (task.commit !== null && (await contains(remote, trunk, task.commit))) {
    throw new Error(`${remote.name}/${name} has the work of task ${task.id} already.`);
  }
  return trunk;
}

/** The commits under the task's own that the pull request would publish, one on a line. */
export async function findRiders({ root }: Destination, task: Task, { tip }: Base): Promise<string[]> {
  const log = await git(root, [
    "log",
    "--no-show-signature",
    "--format=  %h %s",
    `${tip}..${task.base.commit}`,
  ]);
  return log.split("\n").filter(Boolean);
}

async function fetchBase(remote: Destination, name: string): Promise<Base | null> {
  const tip = await remoteTip(remote, name);
  if (tip === null) return null;
  if (!(await hasCommit(remote.root, tip))) {
    await git(remote.root, ["fetch", "--quiet", "--no-tags", "--", remote.name, `refs/heads/${name}`]);
  }
  return { name, tip };
}

async function contains({ root }: Destination, { tip }: Base, commit: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", commit, tip])) !== null;
}
