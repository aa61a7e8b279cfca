import { isUtf8 } from "node:buffer";
import type { Hunk } from "@shonin/core/api/evidence";
import { cutPatch } from "./diff.ts";
import { toText } from "./paths.ts";
import { readPast, streamGit } from "./run.ts";
import type { TreeChange } from "./tree-edits.ts";

const TOTAL_BYTES = 63 * 1024;
const FILE_BYTES = 16 * 1024;
const MAX_FILES = 40;

/** One patch for each change, with the base's files before added ones. */
export async function hunksOf(
  gitDir: string,
  { base, commit }: { base: string; commit: string },
  changes: TreeChange[],
): Promise<Hunk[]> {
  const ordered = changes.toSorted((a, b) => Number(a.before === null) - Number(b.before === null));
  const hunks: Hunk[] = [];
  let room = TOTAL_BYTES;
  for (const { before, after } of ordered) {
    const paths = [before ?? [], after ?? []].flat().map((entry) => entry.path);
    const path = toText(paths[0] ?? "");
    room -= Buffer.byteLength(path);
    if (room < 1024 || hunks.length === MAX_FILES) {
      const others = ordered.length - hunks.length - 1;
      const more = others > 0 ? ` and ${others} more` : "";
      return [...hunks, { path, patch: `[The diff is cut here: this file${more} left out.]\n` }];
    }
    const args = ["diff-tree", "-r", "--patch", "--find-renames", base, commit, "--", ...paths.map(pathspec)];
    const limit = Math.min(room, FILE_BYTES);
    // Measured as text, because a byte that is not UTF-8 grows to three.
    const bytes = Buffer.from((await readPast(streamGit({ gitDir }, args), limit)).toString());
    const patch = cutPatch(bytes, limit);
    hunks.push({ path, patch });
    room -= Buffer.byteLength(patch);
  }
  return hunks;
}

/** An argument must be UTF-8, so other bytes are matched by wildcards. */
function pathspec(path: string): string {
  if (isUtf8(Buffer.from(path, "latin1"))) return `:(literal)${toText(path)}`;
  return `:(glob)${path.replace(/[^\w/.-]/g, "?")}`;
}
