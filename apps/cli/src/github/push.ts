import type { Client } from "@shonin/client/client";
import { git, tryGit } from "../repository/git.ts";
import { isSnapshot } from "../repository/snapshot.ts";
import { short } from "../views/settings.ts";
import type { Destination } from "./remotes.ts";

export async function remoteTip({ root, address }: Destination, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const rows = (await git(root, ["ls-remote", "--", address, ref])).split("\n").map((row) => row.split("\t"));
  return rows.find((row) => row[1] === ref)?.[0] ?? null;
}

/** Pushes the commit itself, whatever the local branch holds by now. It replaces only the task's own work, and what `tested` holds. */
export async function pushCommit(
  client: Client,
  remote: Destination,
  { id, branch, commit, tested }: { id: string; branch: string; commit: string; tested: string },
): Promise<void> {
  const tip = await remoteTip(remote, branch);
  if (tip === commit) return;
  const isTakenIn =
    tip !== null && (await tryGit(remote.root, ["merge-base", "--is-ancestor", tip, tested])) !== null;
  if (tip !== null && !isTakenIn && !(await isSnapshot(client, id, tip))) {
    throw new Error(
      `${remote.name}/${branch} is at ${short(tip)}, which task ${id} did not make, so it is left as it is. Pull it into your own ${branch} and try again, and its commits are taken in and tested.`,
    );
  }
  const ref = `refs/heads/${branch}`;
  const flags = ["--quiet", "--no-follow-tags", `--force-with-lease=${ref}:${tip ?? ""}`];
  await git(remote.root, ["push", ...flags, "--", remote.address, `${commit}:${ref}`]);
}
