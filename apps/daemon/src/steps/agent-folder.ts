import type { Parked } from "@shonin/core/api/task";
import { firstLine } from "@shonin/core/text/clean";
import { describeRun } from "@shonin/core/verification/excerpt";
import { SnapshotTooLargeError } from "../git/errors.ts";
import type { Snapshot } from "../git/snapshot.ts";
import { pinName } from "../repositories.ts";
import type { StepContext } from "./context.ts";
import { runShell } from "./shell.ts";
import { setupStamp } from "./stamp.ts";

/** Makes the agent's folder and runs setup there, where that is not done yet. Gives the reason to park, if any. */
export async function prepareAgentFolder(context: StepContext): Promise<Parked | null> {
  const { task, workspace, output } = context;
  const { setup, copy } = task.settings;
  const stamp = setupStamp(context.root, "agent");
  const wanted = JSON.stringify({ setup, copy });

  const { created } = await workspace.ensureAgentFolder(task.commit ?? undefined);
  const last = created ? null : await stamp.read();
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
  if (setup !== false) {
    const run = await runShell(context, { phase: "setup", command: setup, folder: "agent" });
    await workspace.recordSetup();
    // Once there is a snapshot the fault may be the agent's own, and it cannot mend that from outside the folder.
    if (run.outcome !== "passed")
      return task.commit === null ? { reason: "setup", message: describeRun(run, 2048) } : null;
  }
  await stamp.write(wanted);
  return null;
}

/** Stores the agent's files as one commit on the base. Gives the reason to park, if they cannot be stored. */
export async function takeSnapshot(context: StepContext): Promise<Parked | null> {
  const { task, mirror, output } = context;
  const { commit, tree, isEmpty, nested } = await readAgentFolder(context);
  for (const path of nested) {
    await output.emit({ type: "notice", text: `${path} is a git repository of its own, and was left out.` });
  }
  if (commit === task.commit) return null;
  try {
    await context.saveBundle(commit, await mirror.bundle(task.base.commit, commit));
  } catch (error) {
    if (error instanceof SnapshotTooLargeError) return { reason: "agent_error", message: error.message };
    throw error;
  }
  await mirror.pin(pinName(commit), commit);
  await context.report({ type: "record_snapshot", commit, tree, isEmpty });
  return null;
}

export function readAgentFolder({ task, workspace }: StepContext): Promise<Snapshot> {
  const message = `${firstLine(task.prompt, 72)}\n\nShonin-Task: ${task.id}`;
  return workspace.snapshot({ message, copy: task.settings.copy, previous: task.commit });
}
