import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Snapshot } from "@shonin/core/api/responses";
import { checkOid } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { git, readPast, streamGit } from "./run.ts";

export type Change = Snapshot["files"][number];

const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted", R: "renamed" };
const CUT_MARKER = "\n[The diff is cut here.]\n";

export function diff(gitDir: string, base: string, commit: string): Readable {
  return streamGit({ gitDir }, diffTree(base, commit, "--patch", "--binary", "--full-index"));
}

/** For reading: binary files are only named. */
export async function diffText(
  gitDir: string,
  base: string,
  commit: string,
  maxBytes: number,
): Promise<string> {
  return cutPatch(
    await readPast(streamGit({ gitDir }, diffTree(base, commit, "--patch")), maxBytes),
    maxBytes,
  );
}

/** The marker of a cut counts towards `maxBytes`. */
export function cutPatch(patch: Buffer, maxBytes: number): string {
  if (patch.length <= maxBytes) return patch.toString();
  const start = patch.subarray(0, Math.max(0, maxBytes - CUT_MARKER.length));
  return new StringDecoder().write(start) + CUT_MARKER;
}

export async function listChanges(gitDir: string, base: string, commit: string): Promise<Change[]> {
  const fields = splitPaths(await git({ gitDir }, diffTree(base, commit, "-z", "--raw", "--numstat")));
  let position = 0;
  const next = (): string => toText(fields[position++] ?? "");
  const named: Omit<Change, "added" | "removed">[] = [];
  while (fields[position]?.startsWith(":")) {
    const status = STATUSES[next().split(" ")[4]?.[0] ?? ""] ?? "modified";
    named.push(status === "renamed" ? { status, from: next(), path: next() } : { status, path: next() });
  }
  return named.map((change) => {
    const [added, removed] = next().split("\t");
    if (change.status === "renamed") position += 2;
    return { ...change, added: toCount(added), removed: toCount(removed) };
  });
}

function diffTree(base: string, commit: string, ...options: string[]): string[] {
  return ["diff-tree", "-r", "--find-renames", ...options, checkOid(base), checkOid(commit)];
}

function toCount(field: string | undefined): number | null {
  return field === "-" ? null : Number(field);
}
