import type { JobResult } from "@shonin/core/task/commands";
import { firstLine } from "@shonin/core/text/clean";
import { branchName } from "../git/branch.ts";
import { GitError } from "../git/errors.ts";
import type { JobContext } from "./job.ts";

export async function deliver({ task, mirror, signal }: JobContext): Promise<JobResult> {
  const { commit, machine } = task;
  if (commit === null) throw new Error("There is no commit to deliver.");
  try {
    const delivery = {
      branch: branchName(task.id, firstLine(task.prompt, 200)),
      commit,
      pushed:
        machine.pushed === null
          ? null
          : { branch: machine.pushed, commits: machine.branches[machine.pushed] ?? [] },
    };
    const { branch } = await mirror.deliver(delivery, signal);
    return { type: "deliver", branch, commit };
  } catch (error) {
    if (error instanceof GitError) return { type: "park", reason: "delivery", message: error.message };
    throw error;
  }
}
