import { implementPrompt, selfCheckPrompt } from "@shonin/core/agent/prompts";
import type { StepResult } from "@shonin/core/task/commands";
import { skipsAgent } from "@shonin/core/task/notes";
import { withConflictMarkers } from "../git/rebase.ts";
import { prepareAgentFolder, storeAgentFolder, takeSnapshot } from "./agent-folder.ts";
import type { StepContext } from "./context.ts";
import { converse, type Exchange } from "./converse.ts";
import { look } from "./preview/look.ts";

export async function implement(context: StepContext): Promise<StepResult> {
  return (await work(context, implementPrompt)) ?? { type: "finish_attempt" };
}

export async function selfCheck(context: StepContext): Promise<StepResult> {
  const unfinished = await work(context, selfCheckPrompt);
  if (unfinished) return unfinished;
  // No test slot is taken: this step holds memory, and one that holds a slot may be waiting for that.
  return { type: "finish_self_check", preview: await look(context, 0) };
}

/** One turn, and its snapshot. Null if the agent completed it. */
async function work(context: StepContext, prompt: Exchange["prompt"]): Promise<StepResult | null> {
  const unprepared = await prepareAgentFolder(context);
  if (unprepared) return { type: "park", ...unprepared };

  const turn = skipsAgent(context.task) ? null : converse(context, { access: "write", prompt });
  const answer = await turn?.catch(async (error: unknown) => {
    await storeAgentFolder(context).catch(() => {});
    throw error;
  });
  // However the turn ended, so that a parked task's work can be read and fetched.
  const unstored = await takeSnapshot(context);
  if (unstored) return { type: "park", ...unstored };
  return answer && answer.type !== "completed" ? answer : findUnresolved(context);
}

/** The tests need not read every file, so they cannot be relied on to trip over a marker. */
async function findUnresolved({ task, mirror }: StepContext): Promise<StepResult | null> {
  const paths = await withConflictMarkers(mirror.path, task.commit ?? "", task.machine.conflicts);
  if (paths.length === 0) return null;
  return {
    type: "park",
    reason: "agent_error",
    message: `Conflict markers are left in ${paths.join(", ")}.`,
  };
}
