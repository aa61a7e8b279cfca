import { createHash } from "node:crypto";
import { planPrompt } from "@shonin/core/agent/prompts";
import type { StepResult } from "@shonin/core/task/commands";
import { wellFormed } from "@shonin/core/text/clean";
import { prepareAgentFolder, readAgentFolder } from "./agent-folder.ts";
import type { StepContext } from "./context.ts";
import { converse } from "./converse.ts";

export async function plan(context: StepContext): Promise<StepResult> {
  const parked = await prepareAgentFolder(context);
  if (parked) return { type: "park", ...parked };

  const answer = await converse(context, { access: "read", prompt: planPrompt });
  await undoWrites(context);
  if (answer.type !== "completed") return answer;
  if (answer.text === "")
    return { type: "park", reason: "agent_error", message: "The agent's plan is empty." };

  const text = wellFormed(answer.text);
  // The revision is hashed too, so that an approval of an old revision cannot open the gate for a redraft of it.
  const named = `${context.task.id}\n${(context.task.plan?.revision ?? 0) + 1}\n${text}`;
  return { type: "propose_plan", text, hash: createHash("sha256").update(named).digest("hex") };
}

/** A planning turn has no tool that writes. This is for the release of an agent CLI in which it does. */
async function undoWrites(context: StepContext): Promise<void> {
  if ((await readAgentFolder(context)).isEmpty) return;
  await context.workspace.discardChanges(context.task.base.commit);
  await context.output.emit({
    type: "notice",
    text: "Files changed during planning. The changes were discarded.",
  });
}
