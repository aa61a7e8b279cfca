import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { print, printJson } from "../terminal/output.ts";

export const examples = ["shonin receipt 3f9a > receipt.md", "shonin receipt 3f9a --json"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print JSON in place of Markdown").action(receipt);
}

async function receipt(id: string, { json }: { json?: boolean }): Promise<void> {
  const { client } = await connect();
  if (json) printJson(await client.receipt(id));
  else print((await client.receiptMarkdown(id)).trimEnd());
}
