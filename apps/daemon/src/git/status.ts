import { GITLINK } from "./objects.ts";
import { splitPaths } from "./paths.ts";
import { git, type Place } from "./run.ts";

/** How a folder's files differ from an index. Paths are byte strings, and submodules are left out. */
export type Status = {
  changed: string[];
  deleted: string[];
  untracked: string[];
  nested: string[];
  /** Files and whole folders, and only when asked for. */
  ignored: string[];
  /** Those of `changed` that are in the index but not in HEAD. */
  notInHead: Set<string>;
};

// Without --ignore-submodules=all, git runs itself inside each submodule, with that folder's configuration.
const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules=all",
];

export async function readStatus(place: Place, ignored: "no" | "matching" = "no"): Promise<Status> {
  const status: Status = {
    changed: [],
    deleted: [],
    untracked: [],
    nested: [],
    ignored: [],
    notInHead: new Set(),
  };
  for (const line of splitPaths(await git(place, [...STATUS, `--ignored=${ignored}`]))) {
    if (line.startsWith("! ")) status.ignored.push(line.slice(2).replace(/\/$/, ""));
    else if (line.startsWith("? ") && line.endsWith("/")) status.nested.push(line.slice(2, -1));
    else if (line.startsWith("? ")) status.untracked.push(line.slice(2));
    else if (line.startsWith("1 ") && line[3] !== ".") addTracked(status, line);
  }
  return status;
}

function addTracked(status: Status, line: string): void {
  const [, codes, , , indexMode, diskMode, , , ...words] = line.split(" ");
  const path = words.join(" ");
  if (indexMode === GITLINK) return;
  if (diskMode === GITLINK) status.nested.push(path);
  if (diskMode === GITLINK || codes?.[1] === "D") {
    status.deleted.push(path);
  } else {
    status.changed.push(path);
    if (codes?.[0] === "A") status.notInHead.add(path);
  }
}
