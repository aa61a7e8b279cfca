import type { Command } from "commander";
import { idHelp, readProse } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { printDecision } from "../views/decision.ts";

export const examples = ['shonin revise 3f9a "keep the old function as an alias"'];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("<note>", "What should change; - reads it from stdin")
    .option("--json", "Print the task as JSON")
    .action(revise);
}

async function revise(id: string, argument: string, options: { json?: boolean }): Promise<void> {
  const note = await readProse("note", argument);
  const { client } = await connect();
  const task = await client.revise(id, note);
  printDecision(task, `Sent back the plan of task ${task.id}.`, options);
}
