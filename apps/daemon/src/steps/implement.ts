import { implementPrompt, selfCheckPrompt } from "@shonin/core/agent/prompts";
import type { StepResult } from "@shonin/core/task/commands";
import { prepareAgentFolder, storeAgentFolder, takeSnapshot } from "./agent-folder.ts";
import type { StepContext } from "./context.ts";
import { converse, type Exchange } from "./converse.ts";

export function implement(context: StepContext): Promise<StepResult> {
  return work(context, implementPrompt, { type: "finish_attempt" });
}

export function selfCheck(context: StepContext): Promise<StepResult> {
  return work(context, selfCheckPrompt, { type: "finish_self_check" });
}

async function work(
  context: StepContext,
  prompt: Exchange["prompt"],
  onceCompleted: StepResult,
): Promise<StepResult> {
  const unprepared = await prepareAgentFolder(context);
  if (unprepared) return { type: "park", ...unprepared };

  const answer = await converse(context, { access: "write", prompt }).catch(async (error: unknown) => {
    await storeAgentFolder(context).catch(() => {});
    throw error;
  });
  // However the turn ended, so that a parked task's work can be read and fetched.
  const unstored = await takeSnapshot(context);
  if (unstored) return { type: "park", ...unstored };
  return answer.type === "completed" ? onceCompleted : answer;
}
