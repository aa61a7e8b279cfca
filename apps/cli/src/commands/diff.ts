import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { print, printBody, printJson, say } from "../terminal/output.ts";
import { patchLines } from "../views/patch.ts";

type Options = { commit?: string; json?: boolean };

export const examples = ["shonin diff 3f9a", "shonin diff 3f9a --commit 81c0e2d | git apply"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--commit <sha>", "One of the task's snapshots (default: the latest)")
    .option("--json", "Print the commit, its files and the patch as JSON")
    .action(diff);
}

async function diff(id: string, { commit, json }: Options): Promise<void> {
  const { client } = await connect();
  if (json) {
    const snapshot = await client.snapshot(id, commit);
    return printJson({ ...snapshot, patch: await (await client.diff(id, snapshot.commit)).text() });
  }
  const response = await client.diff(id, commit);
  if (!process.stdout.isTTY) return printBody(response);
  const lines = patchLines(await response.text());
  if (lines.length === 0) say("The task has no changes.");
  else print(lines.join("\n"));
}
