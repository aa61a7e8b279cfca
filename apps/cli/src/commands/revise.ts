import { withGrants } from "@shonin/core/task/denials";
import type { Command } from "commander";
import { checkHash, idHelp, readProse } from "../arguments.ts";
import { type AttachFlag, attachOption, readAttachments, upload } from "../attachments.ts";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { addDenialFlags, type DenialFlags, grantsFor } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { printDecision } from "../views/decision.ts";
import { allowedNote } from "../views/denials.ts";

type Options = AttachFlag & DenialFlags & { plan?: string; json?: boolean };

export const examples = [
  'shonin revise 3f9a "keep the old function as an alias"',
  'shonin revise 3f9a "it should look like this" --attach mockup.png',
  "shonin revise 3f9a --allow-denied",
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("[note]", "What should change; - reads it from stdin")
    .option("--plan <hash>", "Send back only the revision with this hash, or prefix", checkHash)
    .addOption(attachOption())
    .option("--json", "Print the task as JSON")
    .action(revise);
  addDenialFlags(command);
}

async function revise(id: string, argument: string | undefined, options: Options): Promise<void> {
  const isAllowing = Boolean(options.allow || options.allowTool || options.allowDenied);
  if (isAllowing) refuseInsideStep("change a task's settings");
  else if (argument === undefined) throw new UsageError("Say what should change: give a note in quotes.");
  const files = await readAttachments(options);
  const note = argument === undefined ? allowedNote : await readProse("note", argument);
  const { client } = await connect();
  const found = await client.getTask(id);
  const settings = isAllowing ? withGrants(found.settings, grantsFor(found, options)) : undefined;
  const planHash = found.plan?.hash.startsWith(options.plan ?? "") ? found.plan.hash : options.plan;
  const attachments = await upload(client, files, found);
  const task = await client.revise(id, note, { planHash, settings, attachments });
  printDecision(task, `Sent back the plan of task ${task.id}.`, options);
}
