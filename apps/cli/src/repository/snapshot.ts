import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Client } from "@shonin/client/client";
import { ApiError } from "@shonin/client/request";
import type { Task } from "@shonin/core/api/task";
import { isSameRepository } from "@shonin/core/project/same-repository";
import { prerequisitesOf } from "@shonin/core/text/bundle-header";
import { short } from "../views/settings.ts";
import { git } from "./git.ts";
import { fetchCommit, hasCommit, listRemotes } from "./remotes.ts";

/** Brings one of a task's commits into the repository at `root`, and makes no branch. */
export async function fetchSnapshot(client: Client, task: Task, commit: string, root: string): Promise<void> {
  const asked = new Set<string>();

  async function take({ body }: Response): Promise<void> {
    const bundle = await buffer(Readable.from(body ?? []));
    for (const needed of prerequisitesOf(bundle)) {
      if ((await hasCommit(root, needed)) || (await fetchCommit(root, needed))) continue;
      const kept = asked.has(needed) ? null : await findKept(client, task, needed, root);
      if (!kept) {
        throw new Error(
          `Task ${task.id} builds on ${short(needed)}, which ${root} does not have, and no remote of it gave. Run this in a clone of the task's repository, where \`git fetch\` works.`,
        );
      }
      asked.add(needed);
      await take(kept);
    }
    await unbundle(root, bundle);
  }

  await take(await client.bundle(task.id, commit));
}

/** The server's copy of a commit that was rewritten. It could fill any repository, so only the task's own gets it. */
async function findKept(client: Client, task: Task, commit: string, root: string): Promise<Response | null> {
  const [{ repo }, remotes] = await Promise.all([client.getProject(task.project), listRemotes(root)]);
  if (![root, ...remotes.map(({ url }) => url)].some((address) => isSameRepository(repo, address)))
    return null;
  return client.history(task.id, commit).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
}

async function unbundle(root: string, bundle: Uint8Array): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "shonin-bundle-"));
  try {
    const file = join(folder, "snapshot.bundle");
    await writeFile(file, bundle);
    await git(root, ["bundle", "unbundle", file]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function isSnapshot(client: Client, id: string, commit: string): Promise<boolean> {
  try {
    await client.snapshot(id, commit);
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}
