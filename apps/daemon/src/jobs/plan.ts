import { answerPrompt, planPrompt } from "@shonin/core/agent/prompts";
import type { JobResult } from "@shonin/core/task/commands";
import { wellFormed } from "@shonin/core/text/clean";
import { hashNextPlan } from "../plan-hash.ts";
import { readAgentFolder } from "../read-agent-folder.ts";
import { openAgentFolder } from "./agent-folder.ts";
import { askAgent, type Completed, type Exchange } from "./agent-turn.ts";
import type { JobContext } from "./job.ts";

export async function plan(context: JobContext): Promise<JobResult> {
  const said = await askWithoutWriting(context, planPrompt, "plan");
  if (said.type !== "completed") return said;
  return { type: "propose_plan", text: said.text, hash: hashNextPlan(context.task, said.text) };
}

export async function answer(context: JobContext): Promise<JobResult> {
  const said = await askWithoutWriting(context, answerPrompt, "answer");
  return said.type === "completed" ? { type: "answer", text: said.text } : said;
}

async function askWithoutWriting(
  context: JobContext,
  prompt: Exchange["prompt"],
  wanted: "plan" | "answer",
): Promise<Completed | JobResult> {
  // No command runs in this folder, so it does not wait for setup.
  await openAgentFolder(context);
  const said = await askAgent(context, { access: "read", prompt });
  await undoWrites(context);
  if (said.type !== "completed") return said;
  if (said.text === "")
    return { type: "park", reason: "agent_error", message: `The agent's ${wanted} is empty.` };
  return { ...said, text: wellFormed(said.text) };
}

/** A planning turn has no tool that writes. This is for the release of an agent CLI in which it does. */
async function undoWrites(context: JobContext): Promise<void> {
  if ((await readAgentFolder(context)).isEmpty) return;
  await context.workspace.discardChanges(context.task.base.commit);
  await context.emit({
    type: "notice",
    text: "Files changed during planning. The changes were discarded.",
  });
}
