import { adoptSettings } from "@shonin/core/project/adopt";
import type { JobResult, SideChange } from "@shonin/core/task/commands";
import { whyNotLand } from "@shonin/core/task/merge";
import type { TaskRecord } from "@shonin/core/task/record";
import { affectsVerdict } from "@shonin/core/task/results";
import { whyNotSeconded } from "@shonin/core/task/second-person";
import { findBranchCommits } from "../branch-commits.ts";
import { readCommitSettings } from "../commit-settings.ts";
import type { Base } from "../git/base.ts";
import { isAncestor } from "../git/history.ts";
import { rebase } from "../git/rebase.ts";
import { tickOf } from "../read-agent-folder.ts";
import { saveSnapshot } from "../save-snapshot.ts";
import { findProject } from "../store/projects.ts";
import { findTask } from "../store/tasks.ts";
import { commitToLand } from "./commit-to-land.ts";
import type { JobContext } from "./job.ts";

type Result = SideChange | SideChange[];
type Adopted = Extract<SideChange, { type: "settings_adopted" }>;

/**
 * Lands the tested commit if nothing has changed around it. New commits on the task's branch, a target that has
 * moved, or other settings there each send the task back to be tested.
 */
export async function merge(context: JobContext): Promise<JobResult> {
  return { type: "record", changes: [await context.persist(() => tryToLand(context))].flat() };
}

async function tryToLand(context: JobContext): Promise<Result> {
  const { task, runtime, mirror, signal } = context;
  const { base, commit, merge: asked } = task;
  if (!asked || commit === null) throw new Error("There is nothing to merge.");
  const { separateApprover } = (await findProject(runtime.db, task.project)).settings;
  const obstacle = whyNotLand(task, asked) ?? (separateApprover ? whyNotSeconded(task, asked.by) : null);
  if (obstacle) return refused(obstacle);
  const takenIn = await findBranchCommits(runtime, task, signal);
  if (takenIn) return takenIn.change;

  const { target } = asked;
  const tip = await mirror.tipOf(target, signal);
  if (tip === null) return refused(`The repository has no branch "${target}". Name one with --into.`);
  const onto = { ref: target, commit: tip };
  if (tip !== base.commit) await mirror.resolveBase(tip, signal);
  if (tip !== base.commit && (await isAncestor(mirror.path, commit, tip)))
    return merged(target, commit, commit);
  const earlier = await unmergedBefore(context, tip);
  if (earlier)
    return refused(`It builds on task ${earlier.id}, which is not in ${target} yet. Merge that one first.`);
  if (tip !== base.commit) return catchUp(context, commit, onto);

  const adopted = await settingsOf(context, onto);
  if (adopted && affectsVerdict(adopted.settings)) return adopted;
  const landing = await commitToLand(context, asked, commit);
  if ("status" in landing) return landing;
  const refusal = await mirror.land({ branch: target, from: tip, commit: landing.commit }, signal);
  if (refusal === null) return merged(target, commit, landing.commit);
  return (await mirror.tipOf(target, signal)) === tip ? refused(refusal) : tryToLand(context);
}

function refused(message: string): Extract<SideChange, { type: "merge_finished" }> {
  return { type: "merge_finished", status: "refused", message };
}

async function catchUp(context: JobContext, commit: string, onto: Base): Promise<Result> {
  const { task, runtime, mirror } = context;
  const rebased = await rebase(mirror.path, {
    base: task.base.commit,
    commit,
    onto,
    name: `task-${task.id}`,
    isReplaceable: !task.machine.parents?.includes(commit),
    tick: tickOf(task),
  });
  if (rebased === "stuck") {
    const base = task.base.commit.slice(0, 7);
    return refused(
      `The commits of ${task.branch} cannot be moved onto ${onto.ref} one by one, and ${onto.ref} lacks their base, ${base}. Run \`git rebase --onto ${onto.ref} ${base} ${task.branch}\`, and merge again.`,
    );
  }
  if (!rebased)
    return {
      type: "merge_finished",
      status: "merged",
      message: `${onto.ref} has these changes already, so it was not moved.`,
    };
  const adopted = await settingsOf(context, onto);
  await saveSnapshot(runtime, task, onto.commit, rebased.commit);
  return [...(adopted ? [adopted] : []), { type: "rebased", base: onto, ...rebased }];
}

/** Null if the target's settings give the task nothing new. */
async function settingsOf({ task, runtime, mirror }: JobContext, onto: Base): Promise<Adopted | null> {
  const { settingsCommit } = task.machine;
  if (settingsCommit === onto.commit) return null;
  await runtime.repositories.mirrorWith(task, settingsCommit);
  const [base, target] = await Promise.all([
    readCommitSettings(mirror, settingsCommit),
    readCommitSettings(mirror, onto.commit),
  ]);
  if ("error" in target) throw new Error(`${target.error}\nMend the file on ${onto.ref}, and merge again.`);
  const { settings, sources } = adoptSettings(task, { base: "error" in base ? target : base, target });
  if (Object.keys(settings).length === 0) return null;
  return { type: "settings_adopted", settings, sources, from: onto.ref, commit: onto.commit };
}

/** Someone may have merged it outside shonin, which the target's history then shows. */
async function unmergedBefore(
  { task, runtime, mirror }: JobContext,
  tip: string,
): Promise<TaskRecord | null> {
  if (task.after === null) return null;
  // Taking in a branch that the target was merged into moves the base, and leaves the earlier work in the commit.
  if (task.machine.parents === null && (await isAncestor(mirror.path, task.base.commit, tip))) return null;
  const isDropped = ({ state, earlierDelivery }: TaskRecord): boolean =>
    state === "cancelled" && earlierDelivery === null;
  let before = await findTask(runtime.db, task.after);
  while (isDropped(before) && before.after !== null) before = await findTask(runtime.db, before.after);
  if (isDropped(before) || before.merge?.status === "merged") return null;
  for (const commit of [before.commit, before.signed?.commit])
    if (commit && (await isAncestor(mirror.path, commit, tip))) return null;
  return before;
}

function merged(target: string, tested: string, commit: string): Result {
  const copy = commit === tested ? "" : `, as ${commit.slice(0, 7)}`;
  return {
    type: "merge_finished",
    status: "merged",
    commit,
    message: `Merged ${tested.slice(0, 7)} into ${target}${copy}.`,
  };
}
