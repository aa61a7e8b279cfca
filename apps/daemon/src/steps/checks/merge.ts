import type { CheckResult } from "@shonin/core/task/commands";
import { whyNotLand } from "@shonin/core/task/merge";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Mirror } from "../../git/mirror.ts";
import { isAncestor, rebase } from "../../git/rebase.ts";
import { pinName } from "../../repositories.ts";
import { saveBundle } from "../../store/snapshots.ts";
import { findTask } from "../../store/tasks.ts";
import { tickOf } from "../agent-folder.ts";
import type { CheckContext } from "./apart.ts";

type Result = CheckResult["result"];

/** Lands the tested commit if the target is still its base, and otherwise rebases it to be tested again. */
export async function merge(context: CheckContext): Promise<Result> {
  const { task, services, signal } = context;
  const { base, commit, merge: asked } = task;
  if (!asked || commit === null) throw new Error("There is nothing to merge.");
  const { target } = asked;
  const obstacle = whyNotLand(task, asked.allowSelfChecked);
  if (obstacle) return refused(obstacle);

  const mirror = await services.repositories.mirrorWith(task, commit);
  const landed = merged(`Merged ${commit.slice(0, 7)} into ${target}.`);
  let tip = await mirror.tipOf(target, signal);
  if (tip === base.commit) {
    const refusal = await mirror.land({ branch: target, from: tip, commit }, signal);
    if (refusal === null) return landed;
    tip = await mirror.tipOf(target, signal);
    if (tip === base.commit) return refused(refusal);
  }
  if (tip === null) return refused(`The repository has no branch "${target}". Name one with --into.`);

  await mirror.resolveBase(tip, signal);
  if (await isAncestor(mirror.path, commit, tip)) return landed;
  const earlier = await unmergedBefore(context, mirror, tip);
  if (earlier)
    return refused(`It builds on task ${earlier.id}, which is not in ${target} yet. Merge that one first.`);
  return moveOnto(context, mirror, commit, { ref: target, commit: tip });
}

async function moveOnto(
  { task, services }: CheckContext,
  mirror: Mirror,
  commit: string,
  base: TaskRecord["base"],
): Promise<Result> {
  const rebased = await rebase(mirror.path, {
    base: task.base.commit,
    commit,
    onto: base.commit,
    tick: tickOf(task),
  });
  if (!rebased) return merged(`${base.ref} has these changes already, so it was not moved.`);
  await mirror.pin(pinName(base.commit), base.commit);
  await saveBundle(services.db, task.id, rebased.commit, await mirror.bundle(base.commit, rebased.commit));
  return { type: "rebased", base, ...rebased };
}

/** Someone may have merged it outside shonin, which the target's history then shows. */
async function unmergedBefore(
  { task, services }: CheckContext,
  mirror: Mirror,
  tip: string,
): Promise<TaskRecord | null> {
  if (task.after === null || (await isAncestor(mirror.path, task.base.commit, tip))) return null;
  let before = await findTask(services.db, task.after);
  while (before.state === "cancelled" && before.after !== null)
    before = await findTask(services.db, before.after);
  return before.state === "cancelled" || before.merge?.status === "merged" ? null : before;
}

function merged(message: string): Result {
  return { type: "merge_finished", status: "merged", message };
}

export function refused(message: string): Result {
  return { type: "merge_finished", status: "refused", message };
}
