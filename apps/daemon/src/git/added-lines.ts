import { auditChanges } from "./audit-changes.ts";
import type { AuditRequest } from "./audit-trees.ts";
import { readBlobs } from "./blobs.ts";
import type { TreeEntry } from "./objects.ts";
import { toText } from "./paths.ts";
import { git } from "./run.ts";
import type { TreeChange } from "./tree-edits.ts";

/** `added` holds the numbers of the lines that the commit wrote, from 1. */
export type ChangedSource = { path: string; entry: TreeEntry; bytes: Buffer; added: Set<number> };

type Bounds = { isWanted(path: string): boolean; maxBytes: number; maxFiles: number; totalBytes?: number };

const diffOptions = ["--text", "--unified=0", "--ignore-all-space"];

/** The files that a commit changes and that are no tests, manifests or runner's configuration. */
export async function readChangedSource(
  gitDir: string,
  request: AuditRequest,
  bounds: Bounds,
): Promise<ChangedSource[]> {
  const changes = (await auditChanges(gitDir, request)).filter(({ is }) => is === null);
  return readAddedLines(gitDir, request, changes, bounds);
}

export async function readAddedLines(
  gitDir: string,
  { base, commit }: { base: string; commit: string },
  changes: TreeChange[],
  bounds: Bounds,
): Promise<ChangedSource[]> {
  const written = changes
    .flatMap(({ before, after }) =>
      after?.mode.startsWith("100") && after.oid !== before?.oid && bounds.isWanted(toText(after.path))
        ? { before: before?.mode.startsWith("100") ? before : null, after }
        : [],
    )
    .slice(0, bounds.maxFiles);
  const blobs = await readBlobs(
    gitDir,
    written.map(({ after }) => after.oid),
    bounds,
  );
  const paths = written.flatMap(({ before, after }) =>
    before?.path === after.path && blobs.has(after.oid) ? `:(literal)${toText(after.path)}` : [],
  );
  const args = ["diff-tree", "-r", "--full-index", ...diffOptions, base, commit, "--", ...paths];
  const patches =
    paths.length > 0 ? (await git({ gitDir }, args)).toString("latin1").split("\ndiff --git ") : [];
  const byOids = new Map(patches.map((patch) => [/^index (\w+\.\.\w+)/m.exec(patch)?.[1], patch]));

  const files: ChangedSource[] = [];
  for (const { before, after } of written) {
    const bytes = blobs.get(after.oid);
    if (!bytes) continue;
    // The one diff lacks a file that was renamed, or whose name is not UTF-8.
    const hunks = before
      ? (byOids.get(`${before.oid}..${after.oid}`) ??
        (await git({ gitDir }, ["diff", ...diffOptions, before.oid, after.oid])).toString("latin1"))
      : `@@ -0 +1,${bytes.toString("latin1").split("\n").length} @@`;
    const added = [...hunks.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].flatMap(([, first, count = "1"]) =>
      Array.from({ length: Number(count) }, (_, index) => Number(first) + index),
    );
    files.push({ path: toText(after.path), entry: after, bytes, added: new Set(added) });
  }
  return files;
}
