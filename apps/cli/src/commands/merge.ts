import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { deliveryOf, describeMerge, messageToKeep } from "@shonin/core/task/landing";
import { firstLine } from "@shonin/core/text/clean";
import { describeVerification } from "@shonin/core/verification/wording";
import type { Command } from "commander";
import { readProse } from "../arguments.ts";
import { connect, type Daemon } from "../daemon/connect.ts";
import { catchInterrupts, exitCodes, Interrupted, UsageError } from "../exit.ts";
import { followMerge } from "../follow/merge.ts";
import { checkoutFor, refuseUnpushed } from "../landing/checkout.ts";
import { editMessage } from "../landing/message.ts";
import { signsCommits, signTask } from "../landing/sign.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, cyan } from "../terminal/style.ts";
import { nameLines } from "../views/evidence.ts";
import { sayNextSteps } from "../views/next.ts";
import { requestLines } from "../views/request.ts";
import { verdictLines, waitingLines } from "../views/verdict.ts";
import { summaryLines } from "../views/words.ts";

type Options = {
  commit?: string;
  into?: string;
  allowSelfChecked?: boolean;
  allowKnownFailures?: boolean;
  message?: string;
  edit?: boolean;
  detach?: boolean;
  json?: boolean;
};

export const examples = [
  "shonin merge 3f9a",
  "shonin merge 3f9a 81c0 && git push",
  "shonin merge 3f9a --into release",
  'shonin merge 3f9a --message "fix(dates): parse leap days"',
];

export function define(command: Command): void {
  command
    .argument("<id...>", "The tasks, in the order to merge them")
    .option("--commit <id>", "Refuse unless the task is still at this commit")
    .option("--into <branch>", "The branch (default: the one that the task started from)")
    .option("--allow-self-checked", "Also merge work that the server ran no tests on")
    .option("--allow-known-failures", "Also merge work whose only failing tests are known ones")
    .option("-m, --message <text>", "Reword the commit; - reads it from stdin")
    .option("-e, --edit", "Reword the commit in your editor")
    .option("-d, --detach", "Ask for the merge, and do not wait for it")
    .option("--json", "Print an array of the tasks that were tried")
    .action(merge);
}

async function merge(ids: string[], options: Options): Promise<void> {
  refuseInsideStep("merge work");
  if (options.detach && ids.length > 1) {
    throw new UsageError("--detach takes one task: keeping several in order needs waiting for each.");
  }
  if (options.message !== undefined && ids.length > 1) throw new UsageError("--message takes one task.");
  if (options.commit !== undefined && ids.length > 1) throw new UsageError("--commit takes one task.");
  const message = options.message === undefined ? undefined : await readProse("message", options.message);
  const daemon = await connect();
  const { client } = daemon;
  // A mistyped id stops this before anything has landed.
  const queue = await Promise.all(ids.map(async (id) => (await client.getTask(id)).id));
  const signal = catchInterrupts();
  const tried: Task[] = [];
  try {
    for (let id = queue.shift(); id !== undefined; id = queue.shift()) {
      const task = await mergeOne(daemon, await client.getTask(id), { ...options, message }, signal);
      tried.push(task);
      if (!options.json) printOutcome(task);
      process.exitCode = options.detach ? exitCodes.ok : exitCodeOfMerge(task);
      if (process.exitCode !== exitCodes.ok) break;
    }
  } finally {
    if (options.json) printJson(tried);
    if (queue.length > 0) say(`Not tried: ${queue.join(" ")}`);
  }
}

async function mergeOne(daemon: Daemon, found: Task, options: Options, signal: AbortSignal): Promise<Task> {
  const { client } = daemon;
  const root = await checkoutFor(daemon, found);
  const isAsked = found.merge !== null && found.merge.status !== "refused";
  if (!isAsked) await refuseUnpushed(daemon, found, root);
  const terms = {
    commit: options.commit ?? deliveryOf(found)?.commit,
    into: options.into,
    allowSelfChecked: options.allowSelfChecked,
    allowKnownFailures: options.allowKnownFailures || (!isAsked && (await agreesToFailures(found, signal))),
    mustBeSigned: await signsCommits(root),
  };
  const message = options.message ?? messageToKeep(found);
  if (!isAsked && !options.edit && message && options.message === undefined)
    say(`The refused merge's message is kept: ${firstLine(message, 100)}`);
  const send = (commitMessage?: string): Promise<Task> => client.merge(found.id, { ...terms, commitMessage });

  let task = options.edit
    ? await editMessage(
        root,
        message ?? found.merge?.commitMessage ?? deliveryOf(found)?.commitMessage ?? "",
        send,
      )
    : await send(message);
  if (options.detach) return task;
  // A rebase would void a signature, so the server asks for one only when it has the commit that will land.
  for (let signed: string | null = null; ; signed = task.commit) {
    task = await waitFor(client, task, signal);
    const { merge } = task;
    if (!terms.mustBeSigned || !merge?.needsSignature || task.commit === signed) return task;
    const { target: into, allowSelfChecked, allowKnownFailures, mustBeSigned } = merge;
    const commitMessage = merge.commitMessage ?? undefined;
    await signTask(client, task, { root, message: commitMessage });
    task = await client.merge(task.id, {
      commit: task.commit ?? undefined,
      into,
      allowSelfChecked,
      allowKnownFailures,
      commitMessage,
      mustBeSigned,
    });
  }
}

async function agreesToFailures(task: Task, signal: AbortSignal): Promise<boolean> {
  const verification = deliveryOf(task)?.verification;
  if (verification?.kind !== "no_new_failures" || !canAsk()) return false;
  await discardTypeahead();
  say(
    `${bold(task.id)} ${describeVerification(verification).sentence}`,
    ...nameLines(verification.knownFailures, "✗"),
  );
  return confirm("Merge it all the same?", false, signal);
}

function waitFor(client: Client, task: Task, signal: AbortSignal): Promise<Task> {
  if (task.merge?.status === "pending") say(outcomeLine(task), ...waitingLines(task));
  return followMerge(client, task, signal).catch((error: unknown) => {
    if (error instanceof Interrupted) {
      say("", `Detached; the merge goes on. Come back with ${cyan(`shonin watch ${task.id}`)}`);
    }
    throw error;
  });
}

function printOutcome(task: Task): void {
  if (task.parked && !canAsk()) print(...requestLines(task, columns(process.stdout)));
  print(outcomeLine(task));
  if (task.merge?.status === "merged") print(...verdictLines(task).map((line) => `  ${line}`));
  if (!task.parked && task.merge?.status !== "pending") print(...summaryLines(task, columns(process.stdout)));
  if (task.parked) sayNextSteps(task);
  else if (task.merge?.status === "pending") say(`Follow it with ${cyan(`shonin watch ${task.id}`)}`);
}

function outcomeLine(task: Task): string {
  return `${bold(task.id)} ${describeMerge(task)?.sentence ?? `Not merged: the task is ${task.state}.`}`;
}

function exitCodeOfMerge({ state, merge, parked }: Task): number {
  if (merge?.status === "merged") return exitCodes.ok;
  if (state === "cancelled") return exitCodes.cancelled;
  return parked ? exitCodes.needsPerson : exitCodes.error;
}
