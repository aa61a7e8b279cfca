import type { Parked } from "@shonin/core/api/task";
import type { TaskRecord } from "@shonin/core/task/record";
import { firstLine } from "@shonin/core/text/clean";
import { describeRun } from "@shonin/core/verification/excerpt";
import type { Tick } from "../git/backlog.ts";
import { SnapshotTooLargeError } from "../git/errors.ts";
import type { Snapshot } from "../git/snapshot.ts";
import type { StepContext } from "./context.ts";
import { runShell } from "./shell.ts";
import { lineageStamp, setupStamp } from "./stamp.ts";

/** Makes the agent's folder and runs setup there, where that is not done yet. Gives the reason to park, if any. */
export async function prepareAgentFolder(context: StepContext): Promise<Parked | null> {
  const { task, workspace, output } = context;
  const { setup, copy } = task.settings;
  const stamp = setupStamp(context.root, "agent");
  const wanted = JSON.stringify({ setup, copy });

  const last = (await ensureFolder(context)).created ? null : await stamp.read();
  if (last === wanted) return null;
  // Without this, what the agent wrote since its last snapshot would be taken for setup's, and left out.
  if (last !== null) await readAgentFolder(context);
  await stamp.clear();

  for (const path of await workspace.copyFiles(copy, workspace.agentFolder)) {
    await output.emit({
      type: "notice",
      text: `${path} was not copied: the repository's folder does not have it.`,
    });
  }
  const run =
    setup === false ? null : await runShell(context, { phase: "setup", command: setup, folder: "agent" });
  if (run) await workspace.recordSetup();
  const hasFailed = run !== null && run.outcome !== "passed";
  // Once there is a snapshot the fault may be the agent's own, and it cannot mend that from outside the folder.
  if (hasFailed && task.commit === null) return { reason: "setup", message: describeRun(run, 2048) };
  await stamp.write(hasFailed ? "failed" : wanted);
  return null;
}

/** Stores the agent's files as one commit on the base. Gives the reason to park, if they cannot be stored. */
export async function takeSnapshot(context: StepContext): Promise<Parked | null> {
  try {
    const { commit, tree, isEmpty, nested } = await storeAgentFolder(context);
    for (const path of nested) {
      await context.output.emit({
        type: "notice",
        text: `${path} is a git repository of its own, and was left out.`,
      });
    }
    if (commit !== context.task.commit)
      await context.report({ type: "record_snapshot", commit, tree, isEmpty });
    return null;
  } catch (error) {
    if (error instanceof SnapshotTooLargeError) return { reason: "agent_error", message: error.message };
    throw error;
  }
}

/** Needs no lease, and changes no state, so it also saves the work of a turn that was cancelled. */
export async function storeAgentFolder(context: StepContext): Promise<Snapshot> {
  const { task, mirror } = context;
  const snapshot = await readAgentFolder(context);
  if (snapshot.commit === task.commit) return snapshot;
  await context.saveBundle(snapshot.commit, await mirror.bundle(task.base.commit, snapshot.commit));
  await lineageStamp(context.root).write(`${task.commit} ${snapshot.commit}`);
  return snapshot;
}

export function readAgentFolder({ task, workspace }: StepContext): Promise<Snapshot> {
  const message = `${firstLine(task.prompt, 72)}\n\nShonin-Task: ${task.id}`;
  return workspace.snapshot({ message, copy: task.settings.copy, previous: task.commit, tick: tickOf(task) });
}

export function tickOf({ backlog, settings }: TaskRecord): Tick | null {
  return backlog && { item: backlog, mark: settings.test === false ? "self" : "done" };
}

async function ensureFolder({ task, workspace, root }: StepContext): Promise<{ created: boolean }> {
  if (task.commit === null) return workspace.ensureAgentFolder();
  const lineage = lineageStamp(root);
  if ((await lineage.read())?.includes(task.commit)) return workspace.ensureAgentFolder(task.commit);
  // Another worker has moved the task on, and a snapshot of these files would undo its work.
  await workspace.remove();
  const made = await workspace.ensureAgentFolder(task.commit);
  await lineage.write(task.commit);
  return made;
}
