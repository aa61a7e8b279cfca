import type { TakenIn } from "@shonin/core/task/commands";
import { taskTrailer } from "@shonin/core/task/commit-message";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Base } from "./git/base.ts";
import { GitError } from "./git/errors.ts";
import { findBase, findFork } from "./git/fork.ts";
import { isAncestor, listCommits, newestAncestor, readCommit } from "./git/history.ts";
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
    const edited = { branch, tip, base: task.base };
    const target = await findFork(mirror, edited, ref, signal);
    if (target?.commit === tip) continue;
    const origin = ref === task.base.ref ? null : await findFork(mirror, edited, task.base.ref, signal);

    const work =
      branch === task.branch
        ? { commit: tip, base: await findBase(mirror, edited, { target, origin }) }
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
