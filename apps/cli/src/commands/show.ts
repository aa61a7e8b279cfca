import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import type { Task } from "@shonin/core/api/task";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { messageOf, UsageError } from "../exit.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson } from "../terminal/output.ts";
import { sayNextSteps } from "../views/next.ts";
import { taskLines } from "../views/task.ts";

type Options = { file?: string; json?: boolean };

export const examples = ["shonin show 3f9a", "shonin show --file run.jsonl"];

export function define(command: Command): void {
  command
    .argument("[id]", idHelp)
    .option("--file <path>", "Read a log from `shonin logs --json`, with no daemon; - is stdin")
    .option("--json", "Print the task as JSON")
    .action(show);
}

async function show(id: string | undefined, { file, json }: Options): Promise<void> {
  const task = await load(id, file);
  if (json) return printJson(task);
  print(...taskLines(task, columns(process.stdout)));
  if (file === undefined) sayNextSteps(task);
}

async function load(id: string | undefined, file: string | undefined): Promise<Task> {
  if (id !== undefined && file === undefined) return (await connect()).client.getTask(id);
  if (id !== undefined || file === undefined) {
    throw new UsageError("Give either a task's id or --file. `shonin list` shows the ids.");
  }
  const log = await (file === "-" ? text(process.stdin) : readFile(file, "utf8")).catch((error: unknown) => {
    throw new Error(`Cannot read ${file}: ${messageOf(error)}`);
  });
  const { replayLog } = await import("@shonin/core/task/replay");
  const replayed = replayLog(log);
  if ("error" in replayed) throw new Error(`${file === "-" ? "stdin" : file}: ${replayed.error}.`);
  return replayed.task;
}
