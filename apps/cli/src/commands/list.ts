import type { Client } from "@shonin/client/client";
import type { Page } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { gistOfPark, needsAttention } from "@shonin/core/task/advice";
import { describeMerge } from "@shonin/core/task/landing";
import { taskStates } from "@shonin/core/task/states";
import { firstLine } from "@shonin/core/text/clean";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { type Command, InvalidArgumentError, Option } from "commander";
import { wholeNumber } from "../arguments.ts";
import { callerIs, needsCaller } from "../caller.ts";
import { connect } from "../daemon/connect.ts";
import { projectNames } from "../repository/project.ts";
import { columns, table, widthOf } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { ago } from "../views/time.ts";
import { stateLabel, waitingLines } from "../views/verdict.ts";

type Options = { state?: string; inbox?: boolean; project?: string; limit: number; json?: boolean };

const pageSize = 200;

export const examples = [
  "shonin list",
  "shonin list --inbox",
  "shonin list --state implementing,verifying",
  "shonin list --project api --json",
];

export function define(command: Command): void {
  command
    .option("-s, --state <states>", "Only tasks in these states, with commas between", checkStates)
    .addOption(new Option("--inbox", "Only tasks that need you, refused merges too").conflicts("state"))
    .option("-p, --project <name>", "Only tasks of this project")
    .option("-L, --limit <count>", "The most tasks to list", wholeNumber(1, 100_000), 30)
    .option("--json", "Print an array of tasks")
    .action(list);
}

async function list(options: Options): Promise<void> {
  const { client } = await connect();
  const [{ items, next }, names] = await Promise.all([
    (options.inbox ? fetchInbox : fetchTasks)(client, options),
    projectNames(client),
  ]);
  const project = (task: Task): string => names.get(task.project) ?? task.project;
  if (options.json) printJson(items);
  else if (items.length === 0) {
    say(
      options.state || options.project || options.inbox
        ? "No task matches."
        : `No tasks yet.${callerIs("member") ? ' Start one with `shonin run "…"`.' : ""}`,
    );
  } else if (process.stdout.isTTY) {
    print(...forTerminal(items, project));
    if (next !== null) say(dim("There are more; raise --limit to see them."));
  } else print(...items.map((task) => forPipe(task, project(task))));
  const stranded = items.find(({ waiting }) => waiting?.for === "worker");
  if (stranded && !options.json) say(...waitingLines(stranded));
}

async function fetchInbox(client: Client, options: Options): Promise<Page<Task>> {
  // The server cannot leave out the tasks that wait for someone else.
  const limit = callerIs("approver") ? options.limit : Number.POSITIVE_INFINITY;
  const pages = await Promise.all([
    fetchTasks(client, { ...options, limit, state: "awaiting_approval,needs_human" }),
    fetchTasks(client, { ...options, limit }, "refused"),
  ]);
  const all = pages
    .flatMap(({ items }) => items)
    .filter(needsCaller)
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  const next = all[options.limit]?.id ?? pages[0].next ?? pages[1].next;
  return { items: all.slice(0, options.limit), next };
}

async function fetchTasks(
  client: Client,
  { state, project, limit }: Options,
  merge?: "refused",
): Promise<Page<Task>> {
  const items: Task[] = [];
  let page: Page<Task> | undefined;
  do {
    const cursor = page?.next ?? undefined;
    page = await client.listTasks({
      state,
      project,
      merge,
      cursor,
      limit: Math.min(pageSize, limit - items.length),
    });
    items.push(...page.items);
  } while (page.next !== null && items.length < limit);
  return { items, next: page.next };
}

function forTerminal(tasks: Task[], project: (task: Task) => string): string[] {
  const width = Math.min(columns(process.stdout), 160);
  const rows = (room: number): string[][] => [
    ["ID", "STATE", "PROMPT", "PROJECT", "UPDATED"].map(dim),
    ...tasks.map((task) => [
      bold(task.id),
      stateLabel(task),
      firstLine(task.prompt.replaceAll("\t", " "), room),
      firstLine(project(task), 20),
      dim(ago(task.updatedAt)),
    ]),
  ];
  const leastRoom = 12;
  const layOut = (room: number, cells: number): string[] =>
    table(rows(room).map((row) => row.slice(0, cells)));
  const spare = (cells: number): number =>
    layOut(leastRoom, cells).reduce((least, line) => Math.min(least, width - widthOf(line)), width);
  // A narrow terminal loses the last columns, so that no row wraps.
  const cells = [5, 4].find((count) => spare(count) >= 0) ?? 3;
  return layOut(leastRoom + Math.max(0, spare(cells)), cells).flatMap((row, index) => {
    const task = tasks[index - 1];
    const gist = task && gistOf(task);
    return gist ? [row, dim(`  │ ${firstLine(gist.replace(/\s+/g, " "), width - 5)}`)] : row;
  });
}

function gistOf(task: Task): string | null | undefined {
  return task.state === "done" && needsAttention(task) ? describeMerge(task)?.sentence : gistOfPark(task);
}

function forPipe(task: Task, project: string): string {
  const outcome = task.kind === "question" ? "answered" : describeVerdict(task).label;
  const detail = task.state === "done" ? outcome : task.parked?.reason;
  const prompt = firstLine(task.prompt, 200).replaceAll("\t", " ");
  const links = [task.merge?.status ?? "", task.after ?? "", task.backlog?.file ?? ""];
  const waiting = task.waiting?.for ?? "";
  return [task.id, task.state, detail ?? "", project, task.updatedAt, prompt, ...links, waiting].join("\t");
}

function checkStates(value: string): string {
  if (value.split(",").every((word) => taskStates.some((state) => state === word))) return value;
  throw new InvalidArgumentError(`The states are ${taskStates.join(", ")}.`);
}
