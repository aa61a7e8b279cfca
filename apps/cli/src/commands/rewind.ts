import type { Command } from "commander";
import { idHelp, readProse } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { resolveSnapshot } from "../snapshots.ts";
import { printDecision } from "../views/decision.ts";
import { short } from "../views/settings.ts";

export const examples = [
  'shonin rewind 3f9a 1 "keep this, and only add the test"',
  "shonin rewind 3f9a 81c0e2d",
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .argument("<snapshot>", "A commit or an attempt's number, from `shonin attempts`")
    .argument("[text]", "What to do from there; - reads it from stdin. Without it, the snapshot is tested")
    .option("--json", "Print the task as JSON")
    .action(rewind);
}

async function rewind(
  id: string,
  snapshot: string,
  argument: string | undefined,
  options: { json?: boolean },
): Promise<void> {
  const text = argument === undefined ? undefined : await readProse("text", argument);
  const { client } = await connect();
  const commit = resolveSnapshot(await client.getTask(id), snapshot);
  const task = await client.rewind(id, { commit, text });
  printDecision(
    task,
    `Task ${task.id} goes on from ${short(commit)}. Later attempts stay readable.`,
    options,
  );
}
