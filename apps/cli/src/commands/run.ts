import { firstLine } from "@shonin/core/text/clean";
import { type Command, Option } from "commander";
import { readProse, wholeNumber } from "../arguments.ts";
import { type AttachFlag, attachOption, readAttachments, upload } from "../attachments.ts";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { promptFromIssue } from "../github/issue.ts";
import { locate } from "../repository/locate.ts";
import { attendChain } from "../run/chain.ts";
import { type FromOptions, pickItems } from "../run/from.ts";
import { addStartFlags, attendOne, type StartFlags, termsFor } from "../run/start.ts";
import { agreeOnTerms } from "../run/terms.ts";
import { readSettingsFlags } from "../settings-flags.ts";
import { warn } from "../terminal/output.ts";

type Options = StartFlags & AttachFlag & FromOptions & { from?: string; issue?: string; answer?: string };

export const examples = [
  'shonin run "fix the date parsing"',
  'shonin run "add a --verbose flag" --test "npm run test:unit" --budget 3',
  "shonin run - --detach < task.md",
  "shonin run --from docs/features/export.md --all",
  "shonin run --issue 42",
  'shonin run "the menu covers the title" --attach phone.png',
  'shonin run "fix it the second way" --answer 3f9a',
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
    .addOption(new Option("--answer <id>", "Start from the answer that `shonin ask` gave").conflicts("from"))
    .addOption(attachOption().conflicts("from"))
    .option("--json", "Print the task as JSON; with --all, an array")
    .action(run);
  addStartFlags(command);
}

async function run(argument: string | undefined, options: Options): Promise<void> {
  checkUsage(argument, options);
  const settings = await readSettingsFlags(options);
  const typed = argument === undefined ? undefined : await readProse("prompt", argument);
  const files = await readAttachments(options);
  const question =
    options.answer === undefined ? undefined : await (await connect()).client.getTask(options.answer);
  const located = await locate(options.repo ? options : { project: options.project ?? question?.project });
  const { daemon, project } = located;
  const { client } = daemon;
  const terms = await termsFor(located, options, settings);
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
  const prompt =
    typed ??
    (question && options.issue === undefined
      ? `Act on the answer to: ${firstLine(question.prompt, 200)}`
      : await promptFromIssue(located.root ?? ".", options.issue ?? ""));
  if (!(await agreeOnTerms(located, request))) return;
  const attachments = await upload(client, files);
  const task = await client.createTask({ ...request, prompt, attachments, answerOf: question?.id });
  await attendOne(client, task, options);
}

function checkUsage(argument: string | undefined, { from, issue, item, all, answer }: Options): void {
  if (from === undefined && (item !== undefined || all))
    throw new UsageError(`${all ? "--all" : "--item"} needs a backlog. Name one with --from FILE.`);
  const hasSource = from !== undefined || issue !== undefined;
  if (argument === undefined && !hasSource && answer === undefined)
    throw new UsageError("Say what to do: give a prompt in quotes, --from FILE or --issue NUMBER.");
  if (argument !== undefined && hasSource)
    throw new UsageError(`Give a prompt or ${from === undefined ? "--issue" : "--from"}, not both.`);
}
