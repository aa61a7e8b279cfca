import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageFromRequest, ownMessage, withTrailers } from "@shonin/core/task/commit-message";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Tick } from "./git/backlog.ts";
import type { Mirror } from "./git/mirror.ts";
import { IDENTITY } from "./git/run.ts";
import type { Snapshot } from "./git/snapshot.ts";
import type { Workspace } from "./git/workspace.ts";

type TaskFolders = { task: TaskRecord; mirror: Mirror; workspace: Workspace };

/** A person's own instructions for Claude Code, which git does not track. */
export const localInstructions = "CLAUDE.local.md";

/** Makes a commit of the agent's files in the mirror, and stores nothing. */
export async function readAgentFolder(
  context: TaskFolders,
  message: string = standingMessage(context.task),
): Promise<Snapshot> {
  const { task, workspace } = context;
  const { base, commit, author, settings, machine } = task;
  return workspace.snapshot({
    message,
    author: author ?? { name: task.createdBy, email: IDENTITY.email },
    parents: machine.parents ?? [base.commit],
    previous: commit,
    copy: [...settings.copy, ...(await untrackedInstructions(context, workspace.agentFolder))],
    tick: tickOf(task),
  });
}

/** For a turn in which the agent wrote none. */
export function standingMessage(task: TaskRecord): string {
  return ownMessage(task) ?? withTrailers(messageFromRequest(task.prompt), task);
}

export function tickOf({ backlog, settings }: TaskRecord): Tick | null {
  return backlog && { item: backlog, mark: settings.test === false ? "self" : "done" };
}

/** Where the base has that file, it is one like any other. */
export async function untrackedInstructions(
  { task, mirror }: TaskFolders,
  folder: string,
): Promise<string[]> {
  if (!existsSync(join(folder, localInstructions))) return [];
  const tracked = await mirror.readFiles(task.base.commit, [localInstructions]);
  return localInstructions in tracked ? [] : [localInstructions];
}
