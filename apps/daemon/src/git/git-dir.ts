import { appendFile, mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { copyIndex, lstatOrNull, readOrNull, removeTree } from "./disk.ts";
import { git, IDENTITY } from "./run.ts";

/** One of a task's folders, with the server's own git directory for it, which lies outside it. */
export type Folder = { mirror: string; gitDir: string; workTree: string };

const CLONE_CONFIG = `[core]
\tbare = false
\tlogAllRefUpdates = true
[user]
\tname = ${IDENTITY.name}
\temail = ${IDENTITY.email}
[commit]
\tgpgSign = false
[tag]
\tgpgSign = false
[gc]
\tauto = 0
`;

/** A bare git directory for the kind of hash that `oid` is. */
export async function initGitDir(gitDir: string, oid: string): Promise<void> {
  const format = oid.length === 64 ? "sha256" : "sha1";
  await git({ gitDir }, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
}

export async function isGitDir(path: string): Promise<boolean> {
  return (await lstatOrNull(join(path, "HEAD"))) !== null;
}

/** Replaces `gitDir` with one that reads the mirror's objects and has HEAD at `commit`. */
export async function borrowMirror(mirror: string, gitDir: string, commit: string): Promise<void> {
  await removeTree(gitDir);
  await mkdir(gitDir, { recursive: true });
  await initGitDir(gitDir, commit);
  await writeFile(join(gitDir, "objects/info/alternates"), `${join(mirror, "objects")}\n`);
  const shallow = await readOrNull(join(mirror, "shallow"));
  if (shallow !== null) await writeFile(join(gitDir, "shallow"), shallow);
  await writeFile(join(gitDir, "HEAD"), `${commit}\n`);
}

/** Gives the folder a new `.git` for others to use. It is made outside, and never read again. */
export async function installDotGit(folder: Folder, commit: string, branch: string | null): Promise<void> {
  const draft = join(folder.gitDir, "dot-git");
  await borrowMirror(folder.mirror, draft, commit);
  await copyIndex(join(folder.gitDir, "index"), join(draft, "index"));
  await git({ gitDir: draft, workTree: folder.workTree }, ["read-tree", "--reset", commit]);
  // Builds take their version from `git describe`.
  const format = "--format=%(objectname) %(refname)";
  const tags = await git({ gitDir: folder.mirror }, ["for-each-ref", format, "refs/tags"]);
  await writeFile(join(draft, "packed-refs"), tags);
  if (branch !== null) {
    await writeFile(join(draft, "refs/heads", branch), `${commit}\n`);
    await writeFile(join(draft, "HEAD"), `ref: refs/heads/${branch}\n`);
  }
  // Installers of hooks, and tools that add to info/exclude, expect these.
  await Promise.all(["hooks", "info"].map((name) => mkdir(join(draft, name))));
  await appendFile(join(draft, "config"), CLONE_CONFIG);
  await removeTree(join(folder.workTree, ".git"));
  await rename(draft, join(folder.workTree, ".git"));
}
