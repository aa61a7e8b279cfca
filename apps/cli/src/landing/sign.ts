import { execFileSync } from "node:child_process";
import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { taskTrailer, withTrailers } from "@shonin/core/task/commit-message";
import { messageOf } from "../exit.ts";
import { git, tryGit } from "../repository/git.ts";
import { hasCommit } from "../repository/remotes.ts";
import { fetchSnapshot } from "../repository/snapshot.ts";
import { short } from "../views/settings.ts";

/** `onto` stands in for the base: the signed copy of the task that this one builds on. */
type Signing = { root: string | null; message?: string; onto?: string };

export async function signsCommits(root: string | null): Promise<boolean> {
  return (await tryGit(root ?? ".", ["config", "--type=bool", "commit.gpgSign"])) === "true";
}

/** A copy that is signed already is used again, so that an open pull request keeps its commit. */
export async function signedCommit(
  client: Client,
  task: Task,
  signing: Signing & { root: string },
): Promise<string> {
  const { signed, commit, base } = task;
  if (signed?.tested === commit && signed.message === null) {
    if (!(await hasCommit(signing.root, signed.commit)))
      await fetchSnapshot(client, task, signed.commit, signing.root);
    const isOnBase = await tryGit(signing.root, [
      "merge-base",
      "--is-ancestor",
      signing.onto ?? base.commit,
      signed.commit,
    ]);
    if (isOnBase !== null) return signed.commit;
  }
  return signTask(client, task, signing);
}

/** Signs a copy of a done task's commit with the person's own git, and hands it to the server. Gives its id. */
export async function signTask(
  client: Client,
  task: Task,
  { root, message, onto }: Signing,
): Promise<string> {
  const { id, base, commit } = task;
  if (commit === null) throw new Error(`Task ${id} has no commit to sign.`);
  if (root === null)
    throw new Error(`You sign your commits, so run this in a clone of the repository of task ${id}.`);
  if (!(await hasCommit(root, commit))) await fetchSnapshot(client, task, commit, root);

  const { copyCommits } = await import("@shonin/host/git/copy-commits");
  const reword =
    message === undefined ? null : { message: withTrailers(message, task), trailer: taskTrailer(id) };
  const copy = { base: base.commit, commit, onto, reword, isSigned: true };
  const signed = await copyCommits({ folder: root, env: process.env }, copy).catch((error: unknown) => {
    throw new Error(`Could not sign ${short(commit)}, so nothing was sent: ${messageOf(error)}`);
  });
  const ids = (await git(root, ["rev-list", "--topo-order", signed, `^${commit}`]))
    .split("\n")
    .filter(Boolean);
  const objects = (ids.length > 0 ? ids : [signed]).map((each) =>
    execFileSync("git", ["-C", root, "cat-file", "commit", each], { encoding: "base64" }),
  );
  await client.sign(id, { tested: commit, objects });
  return signed;
}
