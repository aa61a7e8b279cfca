import { describeMessage } from "@shonin/core/task/steering";
import type { Command } from "commander";
import { idHelp, readProse } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { refuseInsideStep } from "../step.ts";
import { printDecision } from "../views/decision.ts";

export const examples = ['shonin say 3f9a "leave the public API as it is"', "shonin say 3f9a - < notes.md"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("<text>", "What to tell the agent; - reads it from stdin")
    .option("--json", "Print the task as JSON")
    .action(sayTo);
}

async function sayTo(id: string, argument: string, options: { json?: boolean }): Promise<void> {
  refuseInsideStep("speak for a person");
  const text = await readProse("message", argument);
  const task = await (await connect()).client.say(id, text);
  const message = task.messages.at(-1);
  const standing = message ? describeMessage(message, task) : "sent";
  printDecision(task, `The message to the agent of task ${task.id} is ${standing}.`, options);
}
