import type { Client } from "@shonin/client/client";
import { parseSentinel } from "@shonin/core/agent/sentinel";
import type { TaskEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import { findProgram } from "@shonin/host/run/program";
import type { Command } from "commander";
import { demoPrompt } from "../demo/project.ts";
import { findClaude, onScriptedStage } from "../demo/stage.ts";
import { catchInterrupts, exitCodeFor, UsageError } from "../exit.ts";
import { askPerson } from "../follow/decide.ts";
import { follow } from "../follow/follow.ts";
import { canAsk } from "../terminal/ask.ts";
import { columns, quote, table } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, cyan, dim } from "../terminal/style.ts";
import { patchLines, readPatch } from "../views/patch.ts";
import { progressLines } from "../views/progress.ts";
import { requestLines } from "../views/request.ts";
import { agentName, commandRows } from "../views/settings.ts";
import { resultLines } from "../views/task.ts";

type Options = { yes?: boolean; json?: boolean };

export const examples = ["shonin demo", "shonin demo --yes"];

export function define(command: Command): void {
  command
    .option("-y, --yes", "Approve the plan without asking")
    .option("--json", "Print the task as JSON at the end")
    .action(demo);
}

async function demo(options: Options): Promise<void> {
  if (!options.yes && !canAsk()) {
    throw new UsageError("The demo asks you to approve a plan, and there is no terminal. Add --yes.");
  }
  const claude = findClaude();
  const signal = catchInterrupts();
  say(
    `${bold("A demo with a scripted model.")} The daemon, \`claude\` and the tests are real.`,
    "The model's replies are a script on this machine, so no account is used and",
    "the costs are made up. It all happens in a temporary folder.",
    "",
  );
  await onScriptedStage(claude, (client, repo) => play(client, repo, signal, options));
  say("", "The demo's folder is removed. Now try it in a repository of your own:");
  // `npm start -- demo` works in a clone, where nothing has put shonin on PATH.
  const isInstalled = "path" in (await findProgram("shonin", process.env.PATH));
  const run = isInstalled ? "shonin run" : "npm start -- run --repo ~/my-project";
  say(`  ${cyan(`${run} "fix the date parsing"`)}`);
}

async function play(
  client: Client,
  repo: string,
  signal: AbortSignal,
  { yes, json }: Options,
): Promise<void> {
  signal.throwIfAborted();
  const project = (await client.createProject({ repo })).id;
  const terms = await client.dryRun({ project });
  if (terms.agent.problem !== null) throw new Error(terms.agent.problem);
  const agent = [dim("Agent"), `${agentName(terms.agent)}, with a scripted model`];
  say(cyan(`$ shonin run "${demoPrompt}"`), ...table([...commandRows(terms), agent], "  "), "");

  const task = await follow(client, await client.createTask({ project, prompt: demoPrompt }), {
    signal,
    interruptHint: "Ctrl-C quits",
    describe: withAgentsWords,
    decide: (waiting) =>
      yes ? approve(client, waiting) : askPerson(client, waiting, { signal, leave: "quit" }),
  });
  process.exitCode = exitCodeFor(task);
  if (json) printJson(task);
  else if (task.state === "done") {
    say("");
    print(...resultLines(task));
    say("", cyan(`$ shonin diff ${task.id}`));
    print(...patchLines(await readPatch(await client.diff(task.id))));
  }
}

async function approve(client: Client, task: Task): Promise<boolean> {
  say("", ...requestLines(task, columns(process.stderr)), "");
  if (task.parked || !task.plan) return false;
  await client.approve(task.id, { planHash: task.plan.hash });
  return true;
}

/** `run` never repeats an agent's claims. Here one is the point. */
function withAgentsWords(event: TaskEvent, width: number, task: Task): string[] {
  if (event.type === "handed_back")
    return [bold("The agent's claim was false. The failure goes back to it.")];
  if (event.type !== "agent_text" || task.state !== "implementing") return progressLines(event, width);
  return ["  The agent says, in its own words:", ...quote(parseSentinel(event.text).text, width, "  ")];
}
