import { describeEarlierDelivery } from "@shonin/core/task/landing";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { printDecision } from "../views/decision.ts";

export const examples = ["shonin cancel 3f9a"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print the task as JSON").action(cancel);
}

async function cancel(id: string, options: { json?: boolean }): Promise<void> {
  const { client } = await connect();
  const task = await client.cancel(id);
  printDecision(
    task,
    [`Task ${task.id} is cancelled.`, describeEarlierDelivery(task)].filter(Boolean).join(" "),
    options,
  );
}
