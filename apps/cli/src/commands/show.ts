import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import type { Task } from "@shonin/core/api/task";
import { plural } from "@shonin/core/text/plural";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { messageOf, UsageError } from "../exit.ts";
import { saveShots } from "../save-shots.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { sayNextSteps } from "../views/next.ts";
import { previewLines } from "../views/preview.ts";
import { taskLines } from "../views/task.ts";

type Options = { file?: string; shots?: string; json?: boolean };

export const examples = [
  "shonin show 3f9a",
  "shonin show 3f9a --shots shots",
  "shonin show --file run.jsonl",
];

export function define(command: Command): void {
  command
    .argument("[id]", idHelp)
    .option("--file <path>", "Read a log from `shonin logs --json`, with no daemon; - is stdin")
    .option("--shots <dir>", "Save the screenshots in this folder, and list their files")
    .option("--json", "Print the task as JSON")
    .action(show);
}

async function show(id: string | undefined, { file, shots, json }: Options): Promise<void> {
  if (shots !== undefined) return showShots(id, shots, { file, json });
  const task = await load(id, file);
  if (json) return printJson(task);
  print(...taskLines(task, columns(process.stdout)));
  if (file === undefined) sayNextSteps(task);
}

async function showShots(id: string | undefined, dir: string, { file, json }: Options): Promise<void> {
  if (id === undefined || file !== undefined) {
    throw new UsageError("--shots needs a task's id and no --file: a log holds no pictures.");
  }
  const { client } = await connect();
  const task = await client.getTask(id);
  const files = await saveShots(client, task, dir);
  say(...previewLines(task, columns(process.stderr)), `Saved ${plural(files.length, "picture")} in ${dir}`);
  if (json) printJson(files);
  else print(...files);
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
