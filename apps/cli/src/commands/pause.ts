import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { printDecision } from "../views/decision.ts";
import { stateLabel } from "../views/verdict.ts";

export const examples = ["shonin pause 3f9a", "shonin pause 3f9a && shonin diff 3f9a"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print the task as JSON").action(pause);
}

async function pause(id: string, options: { json?: boolean }): Promise<void> {
  const task = await (await connect()).client.pause(id);
  let outcome = `stopped before the pause: ${stateLabel(task)}.`;
  if (task.isPausing) outcome = "is pausing: its step is still storing the work.";
  if (task.parked?.reason === "paused") outcome = "is paused, and its work is kept.";
  printDecision(task, `Task ${task.id} ${outcome}`, options);
}
