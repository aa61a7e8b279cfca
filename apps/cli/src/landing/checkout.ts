import { isAbsolute } from "node:path";
import type { Task } from "@shonin/core/api/task";
import { deliveryOf } from "@shonin/core/task/landing";
import type { Daemon } from "../daemon/connect.ts";
import { tryGit } from "../repository/git.ts";
import { repositoryRoot } from "../repository/root.ts";
import { isSnapshot } from "../repository/snapshot.ts";

/** The person's repository for this task: the project's own folder if it is here, or else the one that they are in. */
export async function checkoutFor({ client, isLocal }: Daemon, { project }: Task): Promise<string | null> {
  const { repo } = await client.getProject(project);
  return repositoryRoot(isLocal && isAbsolute(repo) ? repo : ".").catch(() => null);
}

/** The server takes in what is on the branch in the project's repository. It cannot see a clone's. */
export async function refuseUnpushed({ client }: Daemon, task: Task, root: string | null): Promise<void> {
  const branch = deliveryOf(task)?.branch;
  if (root === null || branch === undefined) return;
  const tip = await tryGit(root, [
    "rev-list",
    "--max-count=1",
    `refs/heads/${branch}`,
    "--not",
    "--remotes",
    "--",
  ]);
  if (!tip || (await isSnapshot(client, task.id, tip))) return;
  const { repo } = await client.getProject(task.project);
  const [ours, theirs] = await Promise.all(
    [root, repo].map((folder) => tryGit(folder, ["rev-parse", "--path-format=absolute", "--git-common-dir"])),
  );
  if (ours === theirs) return;
  throw new Error(
    `Your ${branch} has commits that the server cannot see. Push them to ${repo} under that name, and they are taken in and tested.`,
  );
}
