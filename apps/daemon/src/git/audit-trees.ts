import type { Hunk } from "@shonin/core/api/evidence";
import { isSetupInput } from "@shonin/core/project/dependencies";
import type { Settings } from "@shonin/core/project/settings";
import { withIdleTests } from "@shonin/core/verification/protection/manifest";
import {
  isTestModule,
  type Reach,
  reachOfAdded,
  reachOfChanged,
  widest,
} from "@shonin/core/verification/protection/put-back";
import { type AuditedChange, auditChanges, fileReader, tracked } from "./audit-changes.ts";
import { hunksOf } from "./audit-hunks.ts";
import type { TreeEntry } from "./objects.ts";
import { toText } from "./paths.ts";
import { gitLine } from "./run.ts";
import { commitEdit, type TreeEdit } from "./tree-edits.ts";

export type AuditRequest = { base: string; commit: string; settings: Pick<Settings, "test" | "protect"> };

export type PutBack = {
  /** The task's commit, with the base's tests and runner configuration. */
  commit: string;
  /** `additions`: only added test files were removed. `tests`: no runner configuration was involved. */
  reach: "additions" | "tests" | "runner";
  /** What the task's commit changes in the files that were put back, within 64 KiB. */
  hunks: Hunk[];
};

type Undo = TreeEdit & { change: AuditedChange; reach: Reach };

/** Null if no protected file changed. */
export async function withBaseTests(gitDir: string, request: AuditRequest): Promise<PutBack | null> {
  const changes = await auditChanges(gitDir, request);
  const undos = (await Promise.all(changes.map((change) => undo(gitDir, change)))).flatMap(
    (each) => each ?? [],
  );
  if (undos.length === 0) return null;
  const origin = { from: request.commit, parent: request.base, message: "Put the base's tests back" };
  const idled = await Promise.all(changes.map((change) => idleNewPackage(gitDir, request, change)));
  const write = [...undos.flatMap(({ write }) => write), ...idled.flat()];
  const edit = { remove: undos.flatMap(({ remove }) => remove), write };
  const undone = undos.map(({ change }) => change);
  const [commit, hunks] = await Promise.all([
    commitEdit(gitDir, origin, edit),
    hunksOf(gitDir, request, undone),
  ]);
  return { commit, reach: widest(undos.map(({ reach }) => reach)), hunks };
}

/** The base's source with the commit's tests and dependencies. Null if no protected file changed. */
export async function withBaseSource(gitDir: string, request: AuditRequest): Promise<string | null> {
  const changes = await auditChanges(gitDir, request);
  const isProtected = ({ was, is, restored }: AuditedChange): boolean =>
    restored !== null || [was, is].some((protection) => protection !== null && protection !== "manifest");
  if (!changes.some(isProtected)) return null;
  const taken = (entry: TreeEntry | null, protection: AuditedChange["is"]): TreeEntry[] =>
    entry && (protection !== null || isSetupInput(toText(entry.path))) ? [entry] : [];
  return commitEdit(
    gitDir,
    { from: request.base, parent: request.base, message: "Take the commit's tests without its source" },
    {
      remove: changes.flatMap(({ before, was }) => taken(before, was)),
      write: changes.flatMap(({ after, is }) => taken(after, is)),
    },
  );
}

async function undo(gitDir: string, change: AuditedChange): Promise<Undo | null> {
  const { before, after, was, is, restored } = change;
  const remove = after ? [after] : [];
  if ((was ?? is) === "manifest") {
    if (restored === null) return null;
    if (restored === "base" || !after)
      return { change, reach: "runner", remove, write: before ? [before] : [] };
    return { change, reach: "runner", remove, write: [await withText(gitDir, after, restored.text)] };
  }
  const changed = reachOfChanged(was);
  const added = after && after.path !== before?.path ? reachOfAdded(toText(after.path), is) : null;
  if (!before || !changed) {
    const write = after && isTestModule(toText(after.path), is) ? [await withText(gitDir, after, "\n")] : [];
    return added && { change, reach: added, remove, write };
  }
  // A helper that moved into the source may now be imported by it.
  const isPromoted = was === "support" && is === null;
  return {
    change,
    reach: widest([changed, added ?? changed]),
    remove: isPromoted ? [] : remove,
    write: [before],
  };
}

/** With its tests gone, a new package's runner fails for finding none, and may keep the base's tests from running. */
async function idleNewPackage(
  gitDir: string,
  { base, commit }: AuditRequest,
  { before, after, is, restored }: AuditedChange,
): Promise<TreeEntry[]> {
  if (before || !after || is !== "manifest" || restored === "base") return [];
  const path = toText(after.path);
  const folder = /^(.+)\/package\.json$/.exec(path)?.[1];
  if (!folder || (await tracked(gitDir, base, new Set([folder]))).size > 0) return [];
  const text = withIdleTests(restored?.text ?? (await fileReader(gitDir, commit)(path)));
  return text === null ? [] : [await withText(gitDir, after, text)];
}

async function withText(gitDir: string, { path }: TreeEntry, text: string): Promise<TreeEntry> {
  return { path, mode: "100644", oid: await gitLine({ gitDir }, ["hash-object", "-w", "--stdin"], text) };
}
