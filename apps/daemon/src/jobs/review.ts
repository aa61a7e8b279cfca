import { randomUUID } from "node:crypto";
import { accountKey } from "@shonin/core/accounts/key";
import type { TurnResult } from "@shonin/core/agent/events";
import { reviewPrompt } from "@shonin/core/agent/prompts";
import { parseRemarks } from "@shonin/core/agent/remarks";
import type { Settings } from "@shonin/core/project/settings";
import { limitsFor } from "@shonin/core/project/units";
import { isBudgetSpent } from "@shonin/core/task/budget";
import type { JobResult } from "@shonin/core/task/commands";
import { reviewerSettings } from "@shonin/core/task/review";
import { openAgent } from "../accounts/agent.ts";
import { chooseAccount } from "../accounts/choose.ts";
import type { Agent } from "../agents/agent.ts";
import { readApprovedFiles } from "../approved-files.ts";
import { commitEdit } from "../git/tree-edits.ts";
import { readLines } from "../line-comments.ts";
import { inCheckFolder } from "../workspace/check-folder.ts";
import { openSandbox } from "../workspace/sandbox.ts";
import type { JobContext } from "./job.ts";

const diffBytes = 128 * 1024;

/** Whatever goes wrong, the commit goes on to its delivery: a review neither makes nor lifts a verdict. */
export async function review(context: JobContext): Promise<JobResult> {
  const { task, job, runtime, persist, redactor, signal } = context;
  const unable = (cause: string): JobResult => ({
    type: "finish_review",
    comments: [],
    problem: redactor.redact(cause),
  });
  if (isBudgetSpent(task)) return unable("The task's budget is spent.");
  const chosen = { settings: reviewerSettings(task.settings), sources: { account: "task" } } as const;
  const { settings } = await persist(() => chooseAccount(runtime.db, chosen));
  const cli = await persist(() => openAgent(runtime, settings));
  const { problem, billing } = await cli.identify(context.envBeforeApproval, settings);
  if (problem !== null) return unable(problem);

  const result = await askReviewer(context, cli, settings);
  const { conversationCostUsd: costUsd, conversationTokens: tokens = 0 } = result;
  if (costUsd !== null || tokens > 0)
    await context.report({
      type: "report_review_cost",
      costUsd,
      tokens,
      payer: { account: accountKey(settings), billing },
    });
  signal.throwIfAborted();
  if ("failure" in result) return unable(result.failure.message);
  const remarks = parseRemarks(redactor.redact(result.finalMessage));
  if (remarks === null)
    return unable("The reviewer gave no list of remarks. Its words are in the transcript.");

  const lineOf = await readLines(
    runtime,
    task,
    job.commit,
    remarks.map(({ path }) => path),
  );
  const comments = remarks.map((remark) => {
    // A model miscounts lines, and its remark may be right all the same.
    const found = lineOf(remark.path, remark.line, "new");
    return { ...remark, commit: job.commit, side: "new" as const, code: "code" in found ? found.code : "" };
  });
  return { type: "finish_review", comments, problem: null };
}

async function askReviewer(context: JobContext, cli: Agent, settings: Settings): Promise<TurnResult> {
  const { task, job, base, mirror, signal } = context;
  // The commit's message is the author's account too.
  const origin = { from: job.commit, parent: base.commit, message: "The change" };
  const commit = await commitEdit(mirror.path, origin, { remove: [], write: [] });
  const diff = context.redactor.redact(await mirror.diffText(base.commit, commit, diffBytes));
  // It sees its own agent's login, and needs only the files.
  const sandbox = openSandbox({
    ...context,
    settings: { ...settings, setup: false, build: false, copy: [] },
  });

  return inCheckFolder(
    sandbox,
    commit,
    ({ path: folder }) =>
      cli.takeTurn({
        ...{ access: "read", folder, settings, signal, model: settings.model, effort: settings.effort },
        prompt: reviewPrompt(task, diff),
        pictures: [],
        readable: [],
        readApproved: (paths) => readApprovedFiles(mirror, task, paths),
        env: context.envBeforeApproval,
        conversation: { id: randomUUID(), isNew: true },
        nameConversation: async () => {},
        budgetUsd: settings.budgetUsd - (task.costUsd ?? 0),
        tokens: { inConversation: 0, left: settings.budgetTokens - (task.tokens ?? 0) },
        limits: limitsFor(settings, "agent"),
        run: sandbox.runAgent,
        emit: context.emit,
      }),
    { isUntrusted: true },
  );
}
