import { pendingJobs } from "@shonin/core/task/pending";
import { firstLine } from "@shonin/core/text/clean";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { attend } from "../follow/attend.ts";
import { say } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { stateLabel, waitingLines } from "../views/verdict.ts";

export const examples = ["shonin watch 3f9a", "shonin watch 3f9a && ./deploy"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print the task as JSON at the end").action(watch);
}

async function watch(id: string, options: { json?: boolean }): Promise<void> {
  const { client } = await connect();
  const task = await client.getTask(id);
  say(`${bold(firstLine(task.prompt, 50))} ${dim(`${task.id} ·`)} ${stateLabel(task)}`);
  say(...waitingLines(task));
  await attend(client, task, { ...options, awaited: task.state === "done" ? pendingJobs(task) : [] });
}
