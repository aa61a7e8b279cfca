import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { LeftOut } from "@shonin/core/api/commit";
import type { Parked } from "@shonin/core/api/task";
import { hasUnheardReply } from "@shonin/core/task/notes";
import { describeRun } from "@shonin/core/verification/excerpt";
import { describeLeftOut } from "@shonin/core/verification/findings";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { readOrNull, removeLargeTree } from "../git/disk.ts";
import { GitError } from "../git/errors.ts";
import { findDropped } from "../git/rebase.ts";
import type { Snapshot } from "../git/snapshot.ts";
import {
  localInstructions,
  readAgentFolder,
  standingMessage,
  untrackedInstructions,
} from "../read-agent-folder.ts";
import { saveSnapshot } from "../save-snapshot.ts";
import { prepareEnvironments } from "../workspace/check-folder.ts";
import { holdsLatestWork, recordLineage } from "../workspace/lineage.ts";
import { copyInto, flattenOverlays, hasRoomFor, layersOf, readOverlays } from "../workspace/private-copy.ts";
import { runShell, type ShellRun } from "../workspace/shell.ts";
import type { JobContext } from "./job.ts";

/**
 * Facts about the agent's folder, each in a file beside it. `setup` is what setup last ran with, and `lost` what
 * had been left out of the snapshot that the folder was made from.
 */
type Fact = "setup" | "lost";

const mostLeftOut = 50;

/** Makes the agent's folder where that is not done yet, with the files that `copy` names. */
export async function openAgentFolder(context: JobContext): Promise<void> {
  if ((await ensureFolder(context)).created) await copyFiles(context);
}

/** The same, with what setup makes. Gives the reason to park, if any. */
export async function setUpAgentFolder(context: JobContext): Promise<Parked | null> {
  const { workspace, host } = context;
  const { setup, copy } = context.task.settings;
  const folder = workspace.agentFolder;
  const wanted = JSON.stringify({ setup, copy });

  await openAgentFolder(context);
  const isWhole = (await readOverlays(folder)).every(({ lower }) => existsSync(lower));
  if (!isWhole || !host.runner.containment.isIsolated) await flattenOverlays(folder);
  const last = await recall(context, "setup");
  if (isWhole && last === wanted) return null;
  // What was written since the last snapshot would be taken for setup's, and left out. A person's edits are
  // stored as well, since they may be what mends setup.
  if (context.task.machine.isTakenOver) {
    const unstored = await takeSnapshot(context, standingMessage(context.task));
    if (unstored) return unstored;
  } else if (last !== null) await readAgentFolder(context);
  // So that a crash runs it again.
  await rm(fileOf(context, "setup"), { force: true });

  await copyFiles(context, { isQuiet: true });
  const failed = setup === false ? null : await install(context, setup);
  if (setup !== false) await workspace.recordSetup();
  // The fault may be the agent's own, or the very task, and it cannot mend that from outside the folder.
  if (failed && context.task.commit === null && !hasUnheardReply(context.task))
    return { reason: "setup", message: describeRun(failed, 2048) };
  await writeFile(fileOf(context, "setup"), failed ? "failed" : wanted);
  return null;
}

/** Stores the agent's files as one commit. Gives the reason to park, if some are too large to store. */
export async function takeSnapshot(context: JobContext, message: string): Promise<Parked | null> {
  const { commit, tree, isEmpty, leftOut } = await storeAgentFolder(context, message);
  if (commit !== context.task.commit)
    await context.report({ type: "record_snapshot", commit, tree, isEmpty, message });
  const tooLarge = leftOut.filter(({ isTooLarge }) => isTooLarge).slice(0, mostLeftOut);
  if (tooLarge.length === 0) return null;
  const lead = `The task's changes are over the limit of ${context.mirror.maxBundleBytes / 2 ** 20} MiB. Have the agent delete these files, or list them in .gitignore.`;
  return { reason: "agent_error", message: [lead, ...tooLarge.map(describeLeftOut)].join("\n") };
}

/** It also saves the work of a turn that was cancelled. */
export async function storeAgentFolder(context: JobContext, message?: string): Promise<Snapshot> {
  const { task } = context;
  const snapshot = await readAgentFolder(context, message);
  if (snapshot.commit !== task.commit) {
    await context.persist(() => saveSnapshot(context.runtime, task, task.base.commit, snapshot.commit));
    await recordLineage(context.workspace.agentFolder, task, [task.commit, snapshot.commit]);
  }
  const known = [...snapshot.leftOut, ...(await lostInRebase(context, snapshot))];
  const leftOut = [...known, ...(await lostWithFolder(context, snapshot))].slice(0, mostLeftOut);
  if (!isDeepStrictEqual(leftOut, task.leftOut)) await context.report({ type: "record_left_out", leftOut });
  return snapshot;
}

/** A copy of this worker's environment where one serves, and otherwise a run of its own. Gives a run that failed. */
async function install(context: JobContext, setup: string): Promise<ShellRun | null> {
  const { task, workspace } = context;
  const folder = workspace.agentFolder;
  await removeLargeTree(layersOf(folder));
  const { environments, failed } = await prepareEnvironments(context, setup, task.commit ?? task.base.commit);
  if (failed) return failed;
  const environment = environments.find(({ reach }) => reach === "any_folder");
  if (environment && (await hasRoomFor(environment, folder))) {
    await copyInto(context, environment, folder);
    return null;
  }
  const run = await runShell(context, { phase: "setup", command: setup, folder });
  return run.outcome === "passed" ? null : run;
}

async function copyFiles(context: JobContext, { isQuiet = false } = {}): Promise<void> {
  const { mirror, workspace, settings } = context;
  const tell = async (text: string): Promise<void> =>
    isQuiet ? undefined : context.emit({ type: "notice", text });
  for (const path of await workspace.copyFiles(settings.copy, workspace.agentFolder))
    await tell(`${path} was not copied: the repository's folder does not have it.`);
  const paths = mirror.localFolder === null ? [] : await untrackedInstructions(context, mirror.localFolder);
  if (paths.length === 0) return;
  await workspace.copyFiles(paths, workspace.agentFolder).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    return tell(`${localInstructions} was not copied: it is a link that leads out of the repository.`);
  });
}

async function lostInRebase({ task, runtime }: JobContext, { commit }: Snapshot): Promise<LeftOut[]> {
  const { conflicts: paths, resolutions } = task.machine;
  const rebased = resolutions.at(-1)?.commit;
  if (paths.length === 0 || rebased === undefined) return [];
  const { ref, commit: onto } = task.base;
  const mirror = await runtime.repositories.mirrorWith(task, rebased);
  const reason = `it conflicts with ${ref} at ${onto.slice(0, 7)}, whose version was kept in place of the task's`;
  return (await findDropped(mirror.path, { onto, rebased, paths }, commit)).map((path) => ({ path, reason }));
}

/** A folder that is made anew lacks what was left out, so a snapshot of it would no longer tell. */
async function lostWithFolder(context: JobContext, { commit, leftOut }: Snapshot): Promise<LeftOut[]> {
  const lost: LeftOut[] = JSON.parse((await recall(context, "lost")) ?? "[]");
  if (lost.length === 0) return [];
  const present = [...leftOut, ...(await context.mirror.listFiles(commit))];
  return lost.filter((each) => !present.some(({ path }) => `${path}/`.startsWith(`${each.path}/`)));
}

async function ensureFolder(context: JobContext): Promise<{ created: boolean }> {
  const { task, workspace } = context;
  if (!existsSync(workspace.agentFolder)) await rm(fileOf(context, "setup"), { force: true });
  if (task.commit === null) return workspace.ensureAgentFolder();
  if (await holdsLatestWork(workspace.agentFolder, task)) return workspace.ensureAgentFolder(task.commit);
  await workspace.remove();
  const made = await workspace.ensureAgentFolder(task.commit);
  const lost = task.leftOut.filter(({ isTooLarge }) => !isTooLarge);
  await writeFileAtomic(fileOf(context, "lost"), JSON.stringify(lost));
  await recordLineage(workspace.agentFolder, task, [task.commit]);
  return made;
}

function recall(context: JobContext, fact: Fact): Promise<string | null> {
  return readOrNull(fileOf(context, fact));
}

function fileOf({ workspace }: JobContext, fact: Fact): string {
  return `${workspace.agentFolder}.${fact}`;
}
