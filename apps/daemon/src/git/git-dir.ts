import { appendFile, mkdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { copyIndex, lstatOrNull, readOrNull, removeTree } from "./disk.ts";
import { filterSettings, type Setting } from "./filters.ts";
import { lfsStore } from "./lfs.ts";
import { isRefName } from "./objects.ts";
import type { Origin } from "./origin.ts";
import { git, IDENTITY } from "./run.ts";
import { updateIndex } from "./stage.ts";
import { type UserGit, writeRules } from "./user-git.ts";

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
[submodule]
\tactive = .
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

/**
 * Gives the folder a new `.git` for others to use. It is made outside, and git never runs with it again.
 * It has no remote, so there is nowhere to push to.
 */
export async function installDotGit(
  folder: Folder,
  origin: Origin,
  user: UserGit,
  head: { commit: string; isOnBranch: boolean; deleted?: string[] },
): Promise<void> {
  const draft = join(folder.gitDir, "dot-git");
  await borrowMirror(folder.mirror, draft, head.commit);
  await copyIndex(join(folder.gitDir, "index"), join(draft, "index"));
  const place = { gitDir: draft, workTree: folder.workTree };
  await git(place, ["read-tree", "--reset", head.commit]);
  // Left in the index, a file that was untracked and ignored would read as added again by force.
  await updateIndex(place, [], head.deleted ?? []);
  await writeRefs(draft, origin, head.isOnBranch ? head.commit : null);
  await writeRules(draft, user);
  await shareLfsStore(folder.mirror, draft);
  // Installers of hooks expect this.
  await mkdir(join(draft, "hooks"));
  await appendFile(join(draft, "config"), CLONE_CONFIG + filterSettings(user).map(toConfigText).join(""));
  await removeTree(join(folder.workTree, ".git"));
  await rename(draft, join(folder.workTree, ".git"));
}

/** The base branch stays at the task's base, so that a diff with it is the task's change. */
async function writeRefs(gitDir: string, { remote, base, ref }: Origin, tip: string | null): Promise<void> {
  if (ref === null) return;
  const args = ["for-each-ref", "--format=%(refname) %(objectname)", "refs/tags", "refs/remotes/origin"];
  const lines = (await git({ gitDir: remote.mirror }, args)).toString().matchAll(/^(.+) (\w+)$/gm);
  const refs = new Map([...lines].map(([, name = "", oid = ""]) => [name, oid]));
  const branch = await branchNamedBy(ref, base, refs);
  if (branch !== null) {
    refs.set(`refs/heads/${branch}`, base).set(`refs/remotes/origin/${branch}`, base);
    await mkdir(join(gitDir, "refs/remotes/origin"), { recursive: true });
    await writeFile(join(gitDir, "refs/remotes/origin/HEAD"), `ref: refs/remotes/origin/${branch}\n`);
  }
  if (tip !== null) {
    const own = `refs/heads/${branch?.split("/")[0] === "task" ? "shonin-task" : "task"}`;
    await writeFile(join(gitDir, own), `${tip}\n`);
    await writeFile(join(gitDir, "HEAD"), `ref: ${own}\n`);
  }
  await writeFile(join(gitDir, "packed-refs"), [...refs].map(([name, oid]) => `${oid} ${name}\n`).join(""));
}

/** Null if the base was given as a tag or a commit. A branch may have been deleted since. */
async function branchNamedBy(ref: string, base: string, refs: Map<string, string>): Promise<string | null> {
  if (refs.has(`refs/remotes/origin/${ref}`)) return ref;
  const name = ref.replace(/^(refs\/heads|(refs\/remotes\/)?origin)\//, "");
  const isOther = /^(HEAD$|@$|refs\/)/.test(name) || base.startsWith(ref) || refs.has(`refs/tags/${ref}`);
  return !isOther && (await isRefName(`refs/heads/${name}`)) ? name : null;
}

/** git-lfs reads from a folder `lfs` that stands beside any alternate. */
async function shareLfsStore(mirror: string, gitDir: string): Promise<void> {
  if ((await lstatOrNull(lfsStore(mirror))) === null) return;
  const beside = join(lfsStore(mirror), "../objects");
  await mkdir(beside, { recursive: true });
  await appendFile(join(gitDir, "objects/info/alternates"), `${beside}\n`);
}

function toConfigText([key, value]: Setting): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection = "", name] = /^(\w+)\.(.+)\.(\w+)$/.exec(key) ?? [];
  return `[${section} ${quote(subsection)}]\n\t${name} = ${quote(value)}\n`;
}
