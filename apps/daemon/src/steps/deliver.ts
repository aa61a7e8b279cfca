import type { StepResult } from "@shonin/core/task/commands";
import { firstLine } from "@shonin/core/text/clean";
import { branchName } from "../git/branch.ts";
import { GitError } from "../git/errors.ts";
import type { StepContext } from "./context.ts";

export async function deliver({ task, mirror, signal }: StepContext): Promise<StepResult> {
  const { commit, machine } = task;
  if (commit === null) throw new Error("There is no commit to deliver.");
  try {
    const delivery = {
      branch: branchName(task.id, firstLine(task.prompt, 200)),
      commit,
      pushed: machine.pushed,
    };
    const { branch } = await mirror.deliver(delivery, signal);
    return { type: "deliver", branch, commit };
  } catch (error) {
    if (error instanceof GitError) return { type: "park", reason: "delivery", message: error.message };
    throw error;
  }
}
