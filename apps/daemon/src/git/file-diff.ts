import { isUtf8 } from "node:buffer";
import type { FileDiff } from "@shonin/core/api/changes";
import type { FileChange, FileSide } from "./diff.ts";
import { checkOid, GITLINK } from "./objects.ts";
import { git, gitLine } from "./run.ts";

/** Gives the text with its secrets masked, and every line where it was. */
export type Mask = (text: string) => Promise<string>;
type Hunk = { oldStart: number; oldCount: number; newStart: number; newCount: number; signs: string[] };

const mostFileBytes = 16 * 1024 * 1024;
const mostPatchChars = 2 * 1024 * 1024;
const mostContextChars = 512 * 1024;
const noNewline = "\\ No newline at end of file";
const byteSequence =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Git says which lines changed. Their text comes from the whole files, since a hunk can cut a secret in two. */
export async function readFileDiff(gitDir: string, change: FileChange, mask: Mask): Promise<FileDiff> {
  const { before, after } = change;
  const [oldBytes, newBytes] = await Promise.all([sizeOf(gitDir, before), sizeOf(gitDir, after)]);
  if (change.file.added === null) return { kind: "binary", oldBytes, newBytes };
  const tooLarge = { kind: "too_large", oldBytes, newBytes } as const;
  if (Math.max(oldBytes ?? 0, newBytes ?? 0) > mostFileBytes) return tooLarge;

  const [oldText, newText, edits] = await Promise.all([
    textOf(gitDir, before).then(mask),
    textOf(gitDir, after).then(mask),
    hunksOf(gitDir, change, 3),
  ]);
  const hunks = edits
    ? fill(edits, oldText.split("\n"), newText.split("\n"))
    : replaceWhole(oldText, newText);
  if (hunks.length > mostPatchChars) return tooLarge;
  return { kind: "text", hunks, before: edits && oldText.length <= mostContextChars ? oldText : null };
}

/** Where a line of the old file is in the new one. A changed line gives the line that took its place. */
export async function traceLine(
  gitDir: string,
  change: FileChange,
  line: number,
): Promise<{ line: number | null; isChanged: boolean }> {
  const hunks = change.file.added === null ? null : await hunksOf(gitDir, change, 0);
  if (!hunks) return { line: null, isChanged: true };
  let shift = 0;
  for (const { oldStart, oldCount, newStart, newCount } of hunks) {
    // An empty side of a hunk names the line before it.
    if (line < oldStart + (oldCount === 0 ? 1 : 0)) break;
    if (line < oldStart + oldCount)
      return {
        line: Math.max(1, newStart + Math.min(line - oldStart, Math.max(0, newCount - 1))),
        isChanged: true,
      };
    shift += newCount - oldCount;
  }
  return { line: line + shift, isChanged: false };
}

/** Decoding would turn every byte that is not UTF-8 into the same character, and so hide an edit. */
export function spellBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(byteSequence, (found) => {
    const sequence = Buffer.from(found, "latin1");
    return isUtf8(sequence) ? sequence.toString() : sequence.toString("hex").replace(/../g, "\\x$&");
  });
}

/** Null where git compares no lines: a file that comes, goes or becomes another kind of thing. */
async function hunksOf(
  gitDir: string,
  { before, after }: FileChange,
  context: number,
): Promise<Hunk[] | null> {
  if (!before || !after || before.mode === GITLINK || before.mode.slice(0, 2) !== after.mode.slice(0, 2))
    return null;
  const args = ["diff", "--text", `--unified=${context}`, checkOid(before.oid), checkOid(after.oid)];
  const hunks: Hunk[] = [];
  for (const line of (await git({ gitDir }, args)).toString("latin1").split("\n")) {
    const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (header) {
      const at = (group: number): number => Number(header[group] ?? 1);
      hunks.push({ oldStart: at(1), oldCount: at(2), newStart: at(3), newCount: at(4), signs: [] });
    } else if (line !== "") hunks.at(-1)?.signs.push(line.charAt(0));
  }
  return hunks;
}

function fill(hunks: Hunk[], oldLines: string[], newLines: string[]): string {
  const lines = hunks.flatMap(({ oldStart, oldCount, newStart, newCount, signs }) => {
    let [oldAt, newAt] = [oldStart - 1, newStart - 1];
    const body = signs.map((sign) => {
      if (sign === "\\") return noNewline;
      if (sign === "-") return `-${oldLines[oldAt++]}`;
      if (sign === " ") oldAt++;
      return `${sign}${newLines[newAt++]}`;
    });
    return [`@@ -${oldStart},${oldCount} +${newStart},${newCount} @@`, ...body];
  });
  return lines.join("\n");
}

function replaceWhole(oldText: string, newText: string): string {
  const [removed, added] = [wholeSide("-", oldText), wholeSide("+", newText)];
  if (oldText === "" && newText === "") return "";
  return [`@@ ${removed.range} ${added.range} @@`, ...removed.lines, ...added.lines].join("\n");
}

function wholeSide(sign: string, text: string): { range: string; lines: string[] } {
  if (text === "") return { range: `${sign}0,0`, lines: [] };
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => sign + line);
  return { range: `${sign}1,${lines.length}`, lines: text.endsWith("\n") ? lines : [...lines, noNewline] };
}

async function sizeOf(gitDir: string, side: FileSide | null): Promise<number | null> {
  if (!side || side.mode === GITLINK) return null;
  return Number(await gitLine({ gitDir }, ["cat-file", "-s", checkOid(side.oid)]));
}

async function textOf(gitDir: string, side: FileSide | null): Promise<string> {
  if (!side) return "";
  if (side.mode === GITLINK) return `Subproject commit ${side.oid}\n`;
  return spellBytes(await git({ gitDir }, ["cat-file", "blob", checkOid(side.oid)]));
}
