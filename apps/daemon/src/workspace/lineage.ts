import type { TaskRecord } from "@shonin/core/task/record";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { readOrNull } from "../git/disk.ts";

/** Notes the snapshots that the agent's folder was made from or has given. */
export function recordLineage(folder: string, task: TaskRecord, commits: (string | null)[]): Promise<void> {
  return writeFileAtomic(`${folder}.lineage`, commits.map((commit) => nameOf(task, commit)).join(" "));
}

/** False once a rebase, a rewind or another worker has moved the task on. A snapshot of the folder would undo that. */
export async function holdsLatestWork(folder: string, task: TaskRecord): Promise<boolean> {
  if (task.commit === null) return true;
  return (await readOrNull(`${folder}.lineage`))?.split(" ").includes(nameOf(task, task.commit)) ?? false;
}

/** A folder that gave a commit before the task went back to it has since moved on. */
function nameOf({ machine: { restores } }: TaskRecord, commit: string | null): string {
  return restores === 0 ? `${commit}` : `${commit}/${restores}`;
}
