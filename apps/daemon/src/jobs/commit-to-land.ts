import type { Merge } from "@shonin/core/api/merge";
import type { SideChange } from "@shonin/core/task/commands";
import { taskTrailer, withTrailers } from "@shonin/core/task/commit-message";
import { refusedByHook } from "@shonin/core/task/landing";
import { shellLine } from "@shonin/core/text/shell-word";
import { describeRun } from "@shonin/core/verification/excerpt";
import { findCommitHook, runCommitHook } from "../checks/commit-hook.ts";
import { isAncestor } from "../git/history.ts";
import { signsLocally } from "../git/local-config.ts";
import { copyInMirror } from "../git/signing.ts";
import type { ShellRun } from "../workspace/shell.ts";
import type { JobContext } from "./job.ts";

type Refused = Extract<SideChange, { type: "merge_finished" }>;

/** The tested commit, or a copy of it that is reworded or signed as the merge asks. */
export async function commitToLand(
  context: JobContext,
  asked: Merge,
  tested: string,
): Promise<{ commit: string } | Refused> {
  const { task, runtime, mirror } = context;
  const base = task.base.commit;
  const refused = { type: "merge_finished", status: "refused" } as const;
  const wanted = asked.commitMessage === null ? null : withTrailers(asked.commitMessage, task);
  const checked = await checkMessage(context, wanted);
  if ("failed" in checked)
    return {
      ...refused,
      message: `${refusedByHook} ${describeRun(checked.failed, 2048)}`,
    };
  const { message } = checked;

  const { signed } = task;
  const isUnchanged = (text: string | null): boolean => text === null || text === task.commitMessage;
  if (
    signed?.tested === tested &&
    (signed.message === wanted || [signed.message, wanted].every(isUnchanged))
  ) {
    await runtime.repositories.mirrorWith(task, signed.commit);
    // One that was signed for a pull request may stand on a copy of the base.
    if (await isAncestor(mirror.path, base, signed.commit)) return { commit: signed.commit };
  }

  const command = shellLine(["shonin", "merge", task.id, "--into", asked.target]);
  const unsigned = (cause: string): Refused => ({
    ...refused,
    commitMessage: message ?? undefined,
    message: `${tested.slice(0, 7)} must be signed. Run \`${command}\` in a clone where you can sign commits.${cause}`,
    needsSignature: true,
  });
  const canSign = await signsLocally(mirror);
  if (asked.mustBeSigned && !canSign) return unsigned("");
  if (!canSign && message === null) return { commit: tested };
  const reword = message === null ? null : { message, trailer: taskTrailer(task.id) };
  try {
    return { commit: await copyInMirror(mirror, { base, commit: tested, reword, isSigned: canSign }) };
  } catch (error) {
    if (canSign && error instanceof Error)
      return unsigned(` The daemon could not sign it:\n${error.message}`);
    throw error;
  }
}

async function checkMessage(
  context: JobContext,
  message: string | null,
): Promise<{ message: string | null } | { failed: ShellRun }> {
  const hook = message === null ? null : await findCommitHook(context);
  if (hook === null || message === null) return { message };
  const result = await runCommitHook(context, hook, message);
  return "failed" in result ? result : { message: withTrailers(result.message, context.task) };
}
