import type { Command } from "commander";
import { readProse } from "../arguments.ts";
import { type AttachFlag, attachOption, readAttachments, upload } from "../attachments.ts";
import { locate } from "../repository/locate.ts";
import { addStartFlags, attendOne, type StartFlags, termsFor } from "../run/start.ts";
import { agreeOnTerms } from "../run/terms.ts";
import { readSettingsFlags } from "../settings-flags.ts";

export const examples = [
  'shonin ask "where are dates parsed, and why in two places?"',
  'shonin ask "what causes this?" --attach crash.log > answer.md',
];

export function define(command: Command): void {
  command
    .argument("<question>", "What to find out, in quotes; - reads it from stdin")
    .addOption(attachOption())
    .option("--json", "Print the task as JSON")
    .action(ask);
  addStartFlags(command);
}

async function ask(argument: string, options: StartFlags & AttachFlag): Promise<void> {
  const settings = await readSettingsFlags(options);
  const files = await readAttachments(options);
  const prompt = await readProse("question", argument);
  const located = await locate(options);
  const { client } = located.daemon;
  const terms = await termsFor(located, options, settings);
  const request = { ...terms, project: located.project.id, kind: "question" as const };
  if (!(await agreeOnTerms(located, request))) return;
  const attachments = await upload(client, files);
  await attendOne(client, await client.createTask({ ...request, prompt, attachments }), options);
}
