import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Snapshot } from "@shonin/core/api/responses";
import { checkOid } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { git, readPast, streamGit } from "./run.ts";

export type Range = { gitDir: string; base: string; commit: string };
export type ChangedFile = Snapshot["files"][number];
export type FileSide = { mode: string; oid: string };
/** The names are byte strings: see paths.ts. */
export type FileChange = {
  file: ChangedFile;
  name: string;
  oldName: string;
  before: FileSide | null;
  after: FileSide | null;
};

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };
const CUT_MARKER = "\n[The diff is cut here.]\n";
const MAX_RECENT = 8;

const recent = new Map<string, FileChange[]>();

export function diff(gitDir: string, base: string, commit: string): Readable {
  return patchOf({ gitDir, base, commit }, "--binary", "--full-index");
}

export function patchOf({ gitDir, base, commit }: Range, ...options: string[]): Readable {
  return streamGit({ gitDir }, diffTree(base, commit, "--patch", ...options));
}

/** For reading: binary files are only named. */
export async function diffText(
  gitDir: string,
  base: string,
  commit: string,
  maxBytes: number,
): Promise<string> {
  return cutPatch(await readPast(patchOf({ gitDir, base, commit }), maxBytes), maxBytes);
}

/** The marker of a cut counts towards `maxBytes`. */
export function cutPatch(patch: Buffer, maxBytes: number): string {
  if (patch.length <= maxBytes) return patch.toString();
  const start = patch.subarray(0, Math.max(0, maxBytes - CUT_MARKER.length));
  return new StringDecoder().write(start) + CUT_MARKER;
}

export async function listChanges(gitDir: string, base: string, commit: string): Promise<ChangedFile[]> {
  return (await readChanges({ gitDir, base, commit })).map(({ file }) => file);
}

/** The last few are kept, since a reviewer asks for one range again with each of its files. */
export async function readChanges({ gitDir, base, commit }: Range): Promise<FileChange[]> {
  const key = `${gitDir} ${base} ${commit}`;
  const changes =
    recent.get(key) ??
    parseChanges(await git({ gitDir }, diffTree(base, commit, "-z", "--raw", "--numstat")));
  if (!recent.has(key) && recent.size >= MAX_RECENT) recent.clear();
  recent.set(key, changes);
  return changes;
}

function parseChanges(output: Buffer): FileChange[] {
  const fields = splitPaths(output);
  let position = 0;
  const next = (): string => fields[position++] ?? "";
  const named: (Omit<FileChange, "file"> & Pick<ChangedFile, "status">)[] = [];
  while (fields[position]?.startsWith(":")) {
    const [oldMode, newMode, oldOid, newOid, letter = ""] = next().slice(1).split(" ");
    const status = STATUSES[letter.charAt(0)] ?? "modified";
    const oldName = next();
    const name = status === "renamed" ? next() : oldName;
    named.push({ status, oldName, name, before: toSide(oldMode, oldOid), after: toSide(newMode, newOid) });
  }
  return named.map(({ status, ...change }) => {
    const [added, removed] = next().split("\t");
    if (status === "renamed") position += 2;
    const from = status === "renamed" && { from: toText(change.oldName) };
    return {
      ...change,
      file: { status, ...from, path: toText(change.name), added: toCount(added), removed: toCount(removed) },
    };
  });
}

function toSide(mode = "", oid = ""): FileSide | null {
  return Number(mode) === 0 ? null : { mode, oid };
}

function diffTree(base: string, commit: string, ...options: string[]): string[] {
  return ["diff-tree", "-r", "--find-renames", ...options, checkOid(base), checkOid(commit)];
}

function toCount(field: string | undefined): number | null {
  return field === "-" ? null : Number(field);
}
