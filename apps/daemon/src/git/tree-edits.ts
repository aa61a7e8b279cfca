import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkOid, readObjects, type TreeEntry } from "./objects.ts";
import { joinPaths, splitPaths } from "./paths.ts";
import { git, gitLine, IDENTITY } from "./run.ts";

/** An added file has no `before`, a deleted one no `after`, and a renamed one has two paths. */
export type TreeChange = { before: TreeEntry | null; after: TreeEntry | null };

export type TreeEdit = { remove: TreeEntry[]; write: TreeEntry[] };

export async function treeChanges(gitDir: string, base: string, commit: string): Promise<TreeChange[]> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--find-renames", checkOid(base), checkOid(commit)];
  const fields = splitPaths(await readObjects(gitDir, args)).values();
  const changes: TreeChange[] = [];
  for (const header of fields) {
    const [oldMode = "", mode = "", oldOid = "", oid = "", status = ""] = header.slice(1).split(" ");
    const oldPath = fields.next().value ?? "";
    const path = status.startsWith("R") ? (fields.next().value ?? "") : oldPath;
    changes.push({
      before: status === "A" ? null : { path: oldPath, mode: oldMode, oid: oldOid },
      after: status === "D" ? null : { path, mode, oid },
    });
  }
  return changes;
}

/** The same request always gives the same commit. A written file displaces a file or folder in its way. */
export async function commitEdit(
  gitDir: string,
  { from, parent, message }: { from: string; parent: string; message: string },
  edit: TreeEdit,
): Promise<string> {
  const tree = await editTree(gitDir, from, edit);
  const who = `${IDENTITY.name} <${IDENTITY.email}> 946684800 +0000`;
  const text = `tree ${tree}\nparent ${checkOid(parent)}\nauthor ${who}\ncommitter ${who}\n\n${message}\n`;
  return gitLine({ gitDir }, ["hash-object", "-w", "-t", "commit", "--stdin"], text);
}

export async function editTree(gitDir: string, from: string, { remove, write }: TreeEdit): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "shonin-index-"));
  try {
    const place = { gitDir, index: join(folder, "index") };
    const lines = [...remove.map((entry) => ({ ...entry, mode: "0" })), ...write].map(
      ({ mode, oid, path }) => `${mode} ${oid}\t${path}`,
    );
    await git(place, ["read-tree", checkOid(from)]);
    await git(place, ["update-index", "-z", "--index-info"], joinPaths(lines));
    return await gitLine(place, ["write-tree"]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
