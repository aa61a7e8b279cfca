import type { Command } from "commander";
import { idHelp, readProse } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { addSettingsFlags, readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { printDecision } from "../views/decision.ts";

type Options = SettingsFlags & { json?: boolean };

export const examples = [
  'shonin reply 3f9a "use UTC"',
  "shonin reply 3f9a --budget 20",
  'shonin reply 3f9a --set allow="docker compose"',
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("[text]", "What to tell the agent; - reads it from stdin")
    .option("--json", "Print the task as JSON")
    .action(reply);
  addSettingsFlags(command);
}

async function reply(id: string, argument: string | undefined, options: Options): Promise<void> {
  const settings = await readSettingsFlags(options);
  if (Object.keys(settings ?? {}).length > 0) refuseInsideStep("change a task's settings");
  const text = argument === undefined ? undefined : await readProse("reply", argument);
  const { client } = await connect();
  const task = await client.reply(id, { text, settings });
  printDecision(task, `Task ${task.id} goes on.`, options);
}
