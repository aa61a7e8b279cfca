import { git, tryGit } from "./git.ts";

export type Remote = { name: string; url: string };

/** `origin` comes first. */
export async function listRemotes(root: string): Promise<Remote[]> {
  const lines = (await git(root, ["remote", "--verbose"])).matchAll(/^(\S+)\t(.+) \(fetch\)/gm);
  const remotes = [...lines].map(([, name = "", url = ""]) => ({ name, url }));
  return remotes.sort((a, b) => Number(b.name === "origin") - Number(a.name === "origin"));
}

/** Fetches a commit from whichever remote has it, and moves none of the user's own branches. */
export async function fetchCommit(root: string, commit: string): Promise<boolean> {
  for (const { name } of await listRemotes(root)) {
    // By id works in a clone of one branch too, but not every host allows it.
    for (const wanted of [[commit], []]) {
      await tryGit(root, ["fetch", "--quiet", "--no-tags", "--", name, ...wanted]);
      if (await hasCommit(root, commit)) return true;
    }
  }
  return false;
}

export async function hasCommit(root: string, commit: string): Promise<boolean> {
  return (await tryGit(root, ["cat-file", "-e", "--", `${commit}^{commit}`])) !== null;
}
