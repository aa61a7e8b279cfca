import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { toolchainVariables } from "@shonin/core/run/environment";
import { describeWaiting } from "@shonin/core/task/narrate";
import { firstLine } from "@shonin/core/text/clean";
import { type Command, Option } from "commander";
import { readProse, wholeNumber } from "../arguments.ts";
import { UsageError } from "../exit.ts";
import { attend } from "../follow/attend.ts";
import { promptFromIssue } from "../github/issue.ts";
import { locate, type Whereabouts } from "../repository/locate.ts";
import { attendChain } from "../run/chain.ts";
import { type FromOptions, pickItems } from "../run/from.ts";
import { agreeOnTerms } from "../run/terms.ts";
import { addSettingsFlags, readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { sayNextSteps } from "../views/next.ts";

type Options = SettingsFlags &
  Whereabouts &
  FromOptions & { from?: string; issue?: string; after?: string; detach?: boolean; json?: boolean };

export const examples = [
  'shonin run "fix the date parsing"',
  'shonin run "add a --verbose flag" --test "npm run test:unit" --budget 3',
  "shonin run - --detach < task.md",
  "shonin run --from docs/features/export.md --all",
  "shonin run --issue 42",
];

export function define(command: Command): void {
  command
    .argument("[prompt]", "What to do, in quotes; - reads it from stdin")
    .option("--from <file[:line]>", "Take the next open item of a Markdown backlog, or that line's")
    .option(
      "--item <number>",
      "With --from: the item that has this number in `shonin backlog`",
      wholeNumber(1, 100_000),
    )
    .option("--all", "With --from: every open item, each built on the one before")
    .addOption(
      new Option("--issue <number>", "Take the prompt from a GitHub issue, through gh").conflicts("from"),
    )
    .option("--after <id>", "Wait for this task, and start from its commit")
    .option("-p, --project <name>", "The project (default: that of the repository)")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--base <ref>", "The branch, tag or commit to start from (default: HEAD)")
    .option("-d, --detach", "Print the task's id and return at once")
    .option("--json", "Print the task as JSON; with --all, an array")
    .action(run);
  addSettingsFlags(command);
}

async function run(argument: string | undefined, options: Options): Promise<void> {
  checkUsage(argument, options);
  const settings = await readSettingsFlags(options);
  const typed = argument === undefined ? undefined : await readProse("prompt", argument);
  const located = await locate(options);
  const { daemon, project } = located;
  const { client } = daemon;
  const toolchain = daemon.isLocal ? toolchainVariables(process.env) : undefined;
  const terms = { base: options.base, after: options.after, settings, toolchain };
  const request = { ...terms, project: project.id };

  if (options.from !== undefined) {
    const { picked, notices } = await pickItems(located, options.from, options);
    if (!(await agreeOnTerms({ ...located, notices: [...located.notices, ...notices] }, request))) return;
    const started = await client.startBacklog(project.id, { ...terms, ...picked });
    for (const notice of started.notices) warn(notice);
    if (options.all) return attendChain(client, started.tasks, options);
    for (const task of started.tasks) await attendOne(client, task, options);
    return;
  }
  const prompt = typed ?? (await promptFromIssue(located.root ?? ".", options.issue ?? ""));
  if (!(await agreeOnTerms(located, request))) return;
  await attendOne(client, await client.createTask({ ...request, prompt }), options);
}

function checkUsage(argument: string | undefined, { from, issue, item, all }: Options): void {
  if (from === undefined && (item !== undefined || all))
    throw new UsageError(`${all ? "--all" : "--item"} needs a backlog. Name one with --from FILE.`);
  const hasSource = from !== undefined || issue !== undefined;
  if (argument === undefined && !hasSource)
    throw new UsageError("Say what to do: give a prompt in quotes, --from FILE or --issue NUMBER.");
  if (argument !== undefined && hasSource)
    throw new UsageError(`Give a prompt or ${from === undefined ? "--issue" : "--from"}, not both.`);
}

async function attendOne(client: Client, task: Task, options: Options): Promise<void> {
  if (!options.detach) {
    say(`Task ${bold(task.id)}${task.backlog ? ` ${dim(firstLine(task.prompt, 60))}` : ""}`);
    if (task.waiting) say(describeWaiting(task.waiting));
    await attend(client, task, options);
    return;
  }
  if (options.json) printJson(task);
  else print(task.id);
  sayNextSteps(task);
}
