import type { BacklogRef } from "@shonin/core/api/task";
import { markItem } from "@shonin/core/backlog/mark";
import type { TreeEntry } from "./objects.ts";
import { fromSetting } from "./paths.ts";
import { git, gitLine } from "./run.ts";
import { editTree } from "./tree-edits.ts";

export type Tick = { item: BacklogRef; mark: Parameters<typeof markItem>[3] };

type File = TreeEntry & { bytes: Buffer };

/** `tree`, with every box of the backlog as it is in `base`, and this one item marked. */
export async function markTree(
  gitDir: string,
  base: string,
  tree: string,
  { item, mark }: Tick,
): Promise<string> {
  const [before, edited] = await Promise.all([base, tree].map((each) => readFile(gitDir, each, item.file)));
  if (!before) return tree;
  const bytes = Buffer.from(markItem(before.bytes, edited?.bytes ?? null, item, mark));
  if (edited?.bytes.equals(bytes)) return tree;
  const oid = await gitLine({ gitDir }, ["hash-object", "-w", "--no-filters", "--stdin"], bytes);
  return editTree(gitDir, tree, { remove: [], write: [{ ...(edited ?? before), oid }] });
}

async function readFile(gitDir: string, tree: string, path: string): Promise<File | null> {
  const entry = await gitLine({ gitDir }, ["--literal-pathspecs", "ls-tree", tree, "--", path]);
  const [, mode, oid] = /^(100\d+) blob (\w+)\t/.exec(entry) ?? [];
  if (!mode || !oid) return null;
  return { path: fromSetting(path), mode, oid, bytes: await git({ gitDir }, ["cat-file", "blob", oid]) };
}
