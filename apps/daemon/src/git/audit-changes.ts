import {
  classifier,
  dependencyFolderOf,
  type Protection,
} from "@shonin/core/verification/protection/classify";
import { isManifest, type Restored, restoreManifest } from "@shonin/core/verification/protection/manifest";
import { type ReadBase, traceTests } from "@shonin/core/verification/protection/trace";
import type { AuditRequest } from "./audit-trees.ts";
import type { TreeEntry } from "./objects.ts";
import { toText } from "./paths.ts";
import { git } from "./run.ts";
import { type TreeChange, treeChanges } from "./tree-edits.ts";

export type AuditedChange = TreeChange & {
  was: Protection;
  is: Protection;
  /** What to put back, if this is a manifest. */
  restored: Restored;
};

/** Every change of the commit, with how each side is protected. The rules come from the base alone. */
export async function auditChanges(gitDir: string, request: AuditRequest): Promise<AuditedChange[]> {
  const { base, commit, settings } = request;
  const readBase = fileReader(gitDir, base);
  const [changes, { executed, scripts }] = await Promise.all([
    treeChanges(gitDir, base, commit),
    traceTests(settings.test, readBase),
  ]);
  const paths = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat().map(textOf));
  const vendored = await tracked(
    gitDir,
    base,
    new Set(paths.flatMap((path) => dependencyFolderOf(path) ?? [])),
  );
  const classify = classifier({ protect: settings.protect, executed, vendored });
  const readCommit = fileReader(gitDir, commit);

  const audited: AuditedChange[] = [];
  for (const { before, after } of changes.flatMap(splitMovedManifest)) {
    const was = before && classify(textOf(before));
    const is = after && classify(textOf(after));
    const entry = after ?? before;
    let restored: Restored = null;
    if (entry && (was ?? is) === "manifest") {
      const path = textOf(entry);
      const texts = { base: before && (await readBase(path)), commit: after && (await readCommit(path)) };
      // A link out of the repository, or a name that cannot be asked for, hides what the manifest says.
      const isHidden = (before && texts.base === null) || (after && texts.commit === null);
      restored = isHidden ? "base" : restoreManifest(path, texts, scripts.get(path) ?? []);
    }
    audited.push({ before, after, was, is, restored });
  }
  return audited;
}

function splitMovedManifest({ before, after }: TreeChange): TreeChange[] {
  if (!before || !after || before.path === after.path || ![before, after].map(textOf).some(isManifest))
    return [{ before, after }];
  return [
    { before, after: null },
    { before: null, after },
  ];
}

function textOf(entry: TreeEntry): string {
  return toText(entry.path);
}

export function fileReader(gitDir: string, commit: string): ReadBase {
  const known = new Map<string, string | null>();
  return async (path) => {
    if (!known.has(path) && isAskable(path)) {
      const output = await git(
        { gitDir },
        ["cat-file", "--batch", "--follow-symlinks"],
        `${commit}:${path}\n`,
      );
      known.set(path, /^[0-9a-f]+ blob \d+\n(.*)\n$/s.exec(output.toString())?.[1] ?? null);
    }
    return known.get(path) ?? null;
  };
}

export async function tracked(gitDir: string, commit: string, folders: Set<string>): Promise<Set<string>> {
  const asked = [...folders].filter(isAskable);
  if (asked.length === 0) return new Set();
  const input = asked.map((folder) => `${commit}:${folder}\n`).join("");
  const lines = (await git({ gitDir }, ["cat-file", "--batch-check"], input)).toString().split("\n");
  return new Set(asked.filter((_folder, index) => !lines[index]?.endsWith(" missing")));
}

/** Before git 2.38, cat-file takes one name on each line. */
function isAskable(path: string): boolean {
  return !/[\r\n\0]/.test(path);
}
