import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { short } from "../views/settings.ts";
import { git } from "./git.ts";
import { fetchCommit, hasCommit } from "./remotes.ts";

/** Brings one of a task's commits into the repository at `root`, and makes no branch. */
export async function fetchSnapshot(
  client: Client,
  { id, base }: Task,
  commit: string,
  root: string,
): Promise<void> {
  if (!(await hasCommit(root, base.commit)) && !(await fetchCommit(root, base.commit))) {
    throw new Error(
      `Task ${id} starts from ${base.ref} at ${short(base.commit)}, which ${root} does not have, and no remote of it gave. Run this in a clone of the task's repository, where \`git fetch\` works.`,
    );
  }
  const folder = await mkdtemp(join(tmpdir(), "shonin-bundle-"));
  try {
    const bundle = join(folder, "snapshot.bundle");
    const { body } = await client.bundle(id, commit);
    await pipeline(body ?? [], createWriteStream(bundle));
    await git(root, ["bundle", "unbundle", bundle]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
