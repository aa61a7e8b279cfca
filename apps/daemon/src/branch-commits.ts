import type { TakenIn } from "@shonin/core/task/commands";
import { taskTrailer } from "@shonin/core/task/commit-message";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Base } from "./git/base.ts";
import { GitError } from "./git/errors.ts";
import { isAncestor, listCommits, mergeBase, newestAncestor, readCommit } from "./git/history.ts";
import type { Mirror } from "./git/mirror.ts";
import { rebase } from "./git/rebase.ts";
import type { Runtime } from "./runtime.ts";
import { saveSnapshot } from "./save-snapshot.ts";
import { listSnapshots } from "./store/snapshots.ts";

/** `known` are the commits that the task knows it to have held. */
type Branch = { branch: string; tip: string; known: string[] };
type Work = { base: Base; commit: string };

/** What people have committed to a done task's branches, stored as the task's next snapshot. Null if nothing. */
export async function findBranchCommits(
  runtime: Runtime,
  task: TaskRecord,
  signal?: AbortSignal,
): Promise<TakenIn | null> {
  const { commit: from, machine } = task;
  if (task.state !== "done" || from === null) return null;
  const mirror = await runtime.repositories.mirrorWith(task, from);
  const fetch = async (tip: string | null): Promise<string | null> =>
    tip && (await mirror.resolveBase(tip, signal)).commit;

  for (const [branch, known] of Object.entries(machine.branches)) {
    const found = await mirror.tipOf(branch, signal);
    const tip = found === from ? null : await fetch(found);
    if (tip === null || !(await isPersons(runtime, mirror, task, { branch, tip, known }))) continue;
    const ref = task.merge?.target ?? task.base.ref;
    const target = await fetch(await mirror.tipOf(ref, signal));
    const fork = target && (await mergeBase(mirror.path, tip, target));
    if (fork === tip) continue;

    const work =
      branch === task.branch
        ? { commit: tip, base: await baseOf(mirror, task, tip, fork === null ? null : { ref, commit: fork }) }
        : await moveOver(mirror, { base: task.base, commit: from }, { branch, tip, known });
    if (work === null) continue;
    await saveSnapshot(runtime, task, work.base.commit, work.commit);
    const commits = await listCommits(mirror.path, tip, [work.base.commit, ...known]);
    const { tree } = await readCommit(mirror.path, work.commit);
    return { from, change: { type: "commits_taken_in", branch, tip, commits, tree, ...work } };
  }
  return null;
}

/** Whether a person put the branch where it is. Setting the present one back counts too. */
async function isPersons(
  { db }: Runtime,
  { path }: Mirror,
  task: TaskRecord,
  { branch, tip, known }: Branch,
): Promise<boolean> {
  const { tree, message } = await readCommit(path, tip);
  if (known.includes(tip)) return branch === task.branch && tree !== task.machine.snapshot?.tree;
  // A cancel can come too late to stop a push of the agent's further work.
  if (message.includes(taskTrailer(task.id)) && (await listSnapshots(db, task.id)).includes(tip))
    return false;
  return branch === task.branch || !(await isAncestor(path, tip, task.commit ?? tip));
}

/** The person may have rebased the branch, or merged the target into it. `fork` is where the two now part. */
async function baseOf(
  { path }: Mirror,
  { base, branch }: TaskRecord,
  tip: string,
  fork: Base | null,
): Promise<Base> {
  const isOnBase = await isAncestor(path, base.commit, tip);
  if (isOnBase && (fork === null || (await isAncestor(path, fork.commit, base.commit)))) return base;
  if (fork) return fork;
  throw new GitError(
    `${branch} no longer shares any history with ${base.ref}. Put the branch back, or delete it.`,
  );
}

/** A later delivery went to another name, as it does while the first is checked out, and the person stayed. */
async function moveOver({ path }: Mirror, work: Work, { branch, tip, known }: Branch): Promise<Work | null> {
  const left = await newestAncestor(path, known, tip);
  const onto = { ref: "task", commit: work.commit };
  const moved =
    left === null
      ? undefined
      : await rebase(path, { base: left, commit: tip, onto, name: branch, isReplaceable: false, tick: null });
  if (moved === null) return null;
  if (moved && moved !== "stuck" && !moved.conflicts) return { ...work, commit: moved.commit };
  throw new GitError(
    `${branch} has commits that the task lacks, and they do not apply to its later work. Carry them over to the task's present branch, then delete ${branch} and try again.`,
  );
}
