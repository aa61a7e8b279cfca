import { findUntouched } from "./conversions.ts";
import type { Folder } from "./git-dir.ts";
import { GITLINK, type TreeEntry } from "./objects.ts";
import { splitPaths } from "./paths.ts";
import { git, type Place } from "./run.ts";

/** How a folder's files differ from an index. Paths are byte strings, and submodules are left out. */
export type Status = {
  changed: string[];
  /** Files whose content is untouched, with their new mode. */
  modeOnly: TreeEntry[];
  deleted: string[];
  untracked: string[];
  nested: string[];
  /** Files and whole folders, and only when asked for. */
  ignored: string[];
  /** Those of `changed` that are in the index but not in HEAD. */
  notInHead: Set<string>;
};

/** A regular file, with its mode on disk and its blob in the index. */
type Modified = TreeEntry & { indexMode: string };

// Without --ignore-submodules=all, git runs itself inside each submodule, with that folder's configuration.
const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules=all",
];

export async function readStatus(place: Folder & Place, ignored: "no" | "matching" = "no"): Promise<Status> {
  const status: Status = {
    changed: [],
    modeOnly: [],
    deleted: [],
    untracked: [],
    nested: [],
    ignored: [],
    notInHead: new Set(),
  };
  const modified: Modified[] = [];
  for (const line of splitPaths(await git(place, [...STATUS, `--ignored=${ignored}`]))) {
    if (line.startsWith("! ")) status.ignored.push(line.slice(2).replace(/\/$/, ""));
    else if (line.startsWith("? ") && line.endsWith("/")) status.nested.push(line.slice(2, -1));
    else if (line.startsWith("? ")) status.untracked.push(line.slice(2));
    else if (line.startsWith("1 ") && line[3] !== ".") addTracked(status, modified, line);
  }
  const untouched = await findUntouched(place, modified);
  status.changed = status.changed.filter((path) => !untouched.has(path));
  status.modeOnly = modified.filter(({ path, mode, indexMode }) => untouched.has(path) && mode !== indexMode);
  return status;
}

function addTracked(status: Status, modified: Modified[], line: string): void {
  const [, codes, , , indexMode = "", diskMode = "", headOid, oid = "", ...words] = line.split(" ");
  const path = words.join(" ");
  if (indexMode === GITLINK) return;
  if (diskMode === GITLINK) status.nested.push(path);
  if (diskMode === GITLINK || codes?.[1] === "D") {
    status.deleted.push(path);
  } else {
    status.changed.push(path);
    if (codes?.[0] === "A") status.notInHead.add(path);
    const isRegular = [indexMode, diskMode].every((mode) => mode.startsWith("100"));
    // Setup's blobs are not in the mirror, so a new mode for one of them has to bring the content along.
    if (isRegular && (indexMode === diskMode || oid === headOid))
      modified.push({ path, oid, mode: diskMode, indexMode });
  }
}
