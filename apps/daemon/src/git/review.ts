import type { Changes, CommentPlace } from "@shonin/core/api/changes";
import type { Comment } from "@shonin/core/api/collaboration";
import { type FileSide, type Range, readChanges } from "./diff.ts";
import { type Mask, spellBytes, traceLine } from "./file-diff.ts";
import { findGenerated } from "./generated.ts";

type Place = Omit<CommentPlace, "id" | "side">;

/** `taskBase` differs from the range's own where two snapshots are compared. */
export async function describeChanges(range: Range, taskBase: string, mask: Mask): Promise<Changes["files"]> {
  const changes = await readChanges(range);
  const generated = await findGenerated(
    range.gitDir,
    taskBase,
    changes.map(({ name }) => name),
  );
  return Promise.all(
    changes.map(async ({ file, name, oldName, before, after }) => ({
      ...file,
      path: await mask(file.path),
      from: file.from && (await mask(file.from)),
      label: (await Promise.all([...new Set([oldName, name])].map((each) => labelOf(each, mask)))).join(
        " → ",
      ),
      oldMode: before?.mode ?? null,
      newMode: after?.mode ?? null,
      version: `${versionOf(before)}..${versionOf(after)}`,
      isGenerated: generated.has(name),
    })),
  );
}

/** Where a comment stands in `range.commit`. `ownBase` is the base of the comment's snapshot. */
export async function placeComment(range: Range, comment: Comment, ownBase: string): Promise<CommentPlace> {
  const { id, path, line, side } = comment;
  if (comment.commit === range.commit) return { id, path, line, side, isChanged: false };
  if (side === "new") return { id, side, ...(await follow({ ...range, base: comment.commit }, path, line)) };

  const then = { ...range, base: ownBase, commit: comment.commit };
  const oldPath = (await readChanges(then)).find(({ file }) => file.path === path)?.file.from ?? path;
  const [was, is] = await Promise.all([
    follow(then, oldPath, line),
    follow({ ...range, base: ownBase }, oldPath, line),
  ]);
  const isChanged = was.isChanged !== is.isChanged;
  return ownBase === range.base
    ? { id, side, path: is.path, line, isChanged }
    : { id, side: "new", ...is, isChanged };
}

async function follow(range: Range, path: string, line: number): Promise<Place> {
  const change = (await readChanges(range)).find(
    ({ file, before }) => before && (file.from ?? file.path) === path,
  );
  if (!change) return { path, line, isChanged: false };
  return { path: change.file.path, ...(await traceLine(range.gitDir, change, line)) };
}

/** In quotes where white space would not show. */
async function labelOf(name: string, mask: Mask): Promise<string> {
  const text = await mask(spellBytes(Buffer.from(name, "latin1")));
  return /^\s|\s$|[\t\r\n]/.test(text) ? JSON.stringify(text) : text;
}

function versionOf(side: FileSide | null): string {
  return side ? `${side.mode}:${side.oid.slice(0, 12)}` : "";
}
