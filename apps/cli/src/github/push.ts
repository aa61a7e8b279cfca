import type { Client } from "@shonin/client/client";
import { ApiError } from "@shonin/client/request";
import { git } from "../repository/git.ts";
import { listRemotes } from "../repository/remotes.ts";
import { short } from "../views/settings.ts";

/** A remote of the checkout at `root`. `ghFlags` point gh at it. */
export type Destination = { root: string; name: string; ghFlags: string[] };

export async function chooseRemote(root: string, wanted: string | undefined): Promise<Destination> {
  const remotes = await listRemotes(root);
  if (remotes.length === 0) {
    throw new Error(
      `${root} has no remote to push to. Add one with \`git remote add origin URL\`, or land the task here with \`shonin merge\`.`,
    );
  }
  const chosen = wanted ?? (remotes.length === 1 ? remotes[0]?.name : "origin");
  const remote = remotes.find(({ name }) => name === chosen);
  if (!remote) {
    const names = remotes.map(({ name }) => name).join(", ");
    throw new Error(`${root} has no remote "${chosen}". Give --remote one of: ${names}.`);
  }
  // Among several, gh would prefer `upstream`. With one it is left alone, as only then does it read ssh aliases.
  const ghFlags = remotes.length > 1 ? [`--repo=${remote.url.replace(/^(https?:\/\/)[^/]*@/, "$1")}`] : [];
  return { root, name: remote.name, ghFlags };
}

export async function remoteTip({ root, name }: Destination, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const rows = (await git(root, ["ls-remote", "--", name, ref])).split("\n").map((row) => row.split("\t"));
  return rows.find((row) => row[1] === ref)?.[0] ?? null;
}

/** Pushes the commit itself, whatever the local branch holds by now. It replaces only the task's own work. */
export async function pushCommit(
  client: Client,
  remote: Destination,
  { id, branch, commit }: { id: string; branch: string; commit: string },
): Promise<void> {
  const tip = await remoteTip(remote, branch);
  if (tip === commit) return;
  if (tip !== null && !(await isSnapshot(client, id, tip))) {
    throw new Error(
      `${remote.name}/${branch} is at ${short(tip)}, which task ${id} did not make, so it is left as it is. Move those commits to another branch, delete this one there, and try again.`,
    );
  }
  const ref = `refs/heads/${branch}`;
  const flags = ["--quiet", "--no-follow-tags", `--force-with-lease=${ref}:${tip ?? ""}`];
  await git(remote.root, ["push", ...flags, "--", remote.name, `${commit}:${ref}`]);
}

async function isSnapshot(client: Client, id: string, commit: string): Promise<boolean> {
  try {
    await client.snapshot(id, commit);
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}
