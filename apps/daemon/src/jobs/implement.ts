import { implementPrompt, selfCheckPrompt } from "@shonin/core/agent/prompts";
import type { JobResult } from "@shonin/core/task/commands";
import { parseCommitMessage, withTrailers } from "@shonin/core/task/commit-message";
import { skipsAgent } from "@shonin/core/task/notes";
import { summaryIn } from "@shonin/core/task/summary";
import { describeRun } from "@shonin/core/verification/excerpt";
import { findLeaks } from "../checks/audit.ts";
import { findCommitHook, messageFile, runCommitHook } from "../checks/commit-hook.ts";
import { recentMessages } from "../git/history.ts";
import { withConflictMarkers } from "../git/rebase.ts";
import { standingMessage } from "../read-agent-folder.ts";
import { reportFile } from "../workspace/report-file.ts";
import { setUpAgentFolder, storeAgentFolder, takeSnapshot } from "./agent-folder.ts";
import { askAgent, type Exchange } from "./agent-turn.ts";
import type { JobContext } from "./job.ts";
import { previewSnapshot } from "./verify.ts";

type Draft = { message: string; obstacle: JobResult | null };

export async function implement(context: JobContext): Promise<JobResult> {
  const { mirror, base, runtime } = context;
  // The agent reads its side of a conflict from the commit that was rebased, which another worker may have made.
  const { machine, earlierDelivery } = context.task;
  if (machine.conflicts.length > 0 && earlierDelivery)
    await runtime.repositories.mirrorWith(context.task, earlierDelivery.commit);
  const [unprepared, log] = await Promise.all([
    setUpAgentFolder(context),
    recentMessages(mirror.path, base.commit),
  ]);
  if (unprepared) return { type: "park", ...unprepared };
  const unfinished = await work(context, (task, briefing) => implementPrompt(task, briefing, log));
  return unfinished ?? { type: "finish_attempt" };
}

export async function selfCheck(context: JobContext): Promise<JobResult> {
  const unprepared = await setUpAgentFolder(context);
  if (unprepared) return { type: "park", ...unprepared };
  const unfinished = await work(context, selfCheckPrompt);
  if (unfinished) return unfinished;
  const findings = await findLeaks(context, context.task.commit ?? context.base.commit);
  return { type: "finish_self_check", findings, preview: await previewSnapshot(context) };
}

/** One turn, and its snapshot. Null if the agent completed it. */
async function work(context: JobContext, prompt: Exchange["prompt"]): Promise<JobResult | null> {
  const { message, obstacle } = await draftCommit(context, prompt).catch(async (error: unknown) => {
    const { task } = context;
    await (task.isPausing ? takeSnapshot(context, standingMessage(task)) : storeAgentFolder(context)).catch(
      () => {},
    );
    throw error;
  });
  // However the turn ended, so that a parked task's work can be read and fetched.
  const unstored = await takeSnapshot(context, message);
  if (unstored) return { type: "park", ...unstored };
  const isMoot = obstacle?.type === "refuse_message" && context.task.machine.snapshot?.isEmpty;
  return obstacle && !isMoot ? obstacle : findUnresolved(context);
}

async function draftCommit(context: JobContext, prompt: Exchange["prompt"]): Promise<Draft> {
  // An agent that commits by itself leaves its message here.
  const committed = reportFile(context.workspace.agentFolder, messageFile);
  const turn = skipsAgent(context.task)
    ? null
    : committed.remove().then(() => askAgent(context, { access: "write", prompt }));
  const answer = await turn;
  const stated = answer?.type === "completed" ? parseCommitMessage(answer.text) : null;
  if (answer?.type === "completed" && context.job.kind === "implement")
    await context.report({ type: "record_summary", text: summaryIn(answer.text) });
  const written =
    stated ?? context.redactor.redact((await committed.read())?.replace(/^#.*\n?/gm, "").trim() ?? "");
  const message = written ? withTrailers(written, context.task) : standingMessage(context.task);
  return answer && answer.type !== "completed"
    ? { message, obstacle: answer }
    : checkMessage(context, message);
}

async function checkMessage(context: JobContext, message: string): Promise<Draft> {
  const { task } = context;
  const hook = message === task.machine.acceptedMessage ? null : await findCommitHook(context);
  const result = hook === null ? { message } : await runCommitHook(context, hook, message);
  if ("message" in result) return { message: withTrailers(result.message, task), obstacle: null };
  const report = describeRun(result.failed, 4096);
  const isRefusal = result.failed.phase === "hook" && result.failed.outcome === "failed";
  const obstacle: JobResult = isRefusal
    ? { type: "refuse_message", report }
    : {
        type: "park",
        reason: "setup",
        message: `Could not run the commit-msg hook. ${report}\n\nTo go on without it, set commitHook = false.`,
      };
  return { message, obstacle };
}

/** The tests need not read every file, so they cannot be relied on to trip over a marker. */
async function findUnresolved({ task, mirror }: JobContext): Promise<JobResult | null> {
  const paths = await withConflictMarkers(mirror.path, task.commit ?? "", task.machine.conflicts);
  if (paths.length === 0) return null;
  return {
    type: "park",
    reason: "agent_error",
    message: `Conflict markers are left in ${paths.join(", ")}.`,
  };
}
