import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Client } from "@shonin/client/client";
import type { PrunedFrame, TaskEvent } from "@shonin/core/api/events";
import { isFinished } from "@shonin/core/task/states";
import { plural } from "@shonin/core/text/plural";
import { showsTestRuns } from "@shonin/core/verification/read";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { taskEvents } from "../follow/stream.ts";
import { columns } from "../terminal/layout.ts";
import { print, printBody, printJson } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { stamped, stampWidth } from "../views/progress.ts";
import { transcriptLines } from "../views/transcript.ts";
import { verdictLines } from "../views/verdict.ts";

type Options = { follow?: boolean; json?: boolean };

const runEvents: TaskEvent["type"][] = ["tests_finished", "baseline_finished", "audited", "proof_finished"];

export const examples = ["shonin logs 3f9a --follow", "shonin logs 3f9a --json > run.jsonl"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("-f, --follow", "Go on until the task and its proof, recheck or merge have ended")
    .option("--json", "Print the log as it is stored, in JSON Lines")
    .action(logs);
}

async function logs(id: string, { follow, json }: Options): Promise<void> {
  const { client } = await connect();
  if (json && !follow && !process.stdout.isTTY) return printBody(await client.log(id));

  const task = await client.getTask(id);
  const width = columns(process.stdout) - stampWidth;
  for await (const event of follow ? liveEvents(client, task.id) : storedEvents(client, task.id)) {
    if (json) printJson(event, 0);
    else if (event.type === "pruned") print(prunedLine(event));
    else if (!runEvents.includes(event.type) || event.seq > task.seq || showsTestRuns(task)) {
      print(...stamped(transcriptLines(event, width), event.at, task.createdAt));
    }
  }
  if (json) return;
  const latest = follow ? await client.getTask(task.id) : task;
  if (latest.state === "done") print("", ...verdictLines(latest));
}

function prunedLine({ from, to }: PrunedFrame): string {
  return dim(`${" ".repeat(stampWidth)}  Old output was pruned: ${plural(to - from + 1, "event")}`);
}

/** A merge can take a done task back to work, and on to a person, so the two kinds of stream take turns. */
async function* liveEvents(client: Client, id: string): AsyncGenerator<TaskEvent | PrunedFrame> {
  let after = 0;
  do {
    for (const until of [undefined, "idle"] as const) {
      for await (const event of taskEvents(client, id, { after, until })) {
        after = event.type === "pruned" ? event.to : event.seq;
        yield event;
      }
    }
  } while (!isFinished((await client.getTask(id)).state));
}

async function* storedEvents(client: Client, id: string): AsyncGenerator<TaskEvent | PrunedFrame> {
  const { body } = await client.log(id);
  for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
    if (line !== "") yield JSON.parse(line);
  }
}
