import type { Task } from "@shonin/core/api/task";
import { describeAccepting } from "@shonin/core/task/advice";
import { type Command, InvalidArgumentError } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { exitCodes } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { printDecision } from "../views/decision.ts";
import { replyCommand } from "../views/denials.ts";
import { findingLines } from "../views/evidence.ts";
import { short } from "../views/settings.ts";
import { summaryLines } from "../views/words.ts";

type Options = { commit?: string; json?: boolean };

export const examples = ["shonin accept 3f9a", "shonin accept 3f9a --commit 81c0e2d"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--commit <sha>", "Accept only the commit with this id, or prefix", checkCommit)
    .option("--json", "Print the task as JSON")
    .action(accept);
}

async function accept(id: string, options: Options): Promise<void> {
  refuseInsideStep("accept a finding");
  const { client } = await connect();
  const task = await client.getTask(id);
  if (options.commit === undefined && task.parked?.reason === "evidence" && !(await agrees(task))) {
    say(`Not accepted. To send it back: shonin ${replyCommand(task, '"TEXT"')}`);
    process.exitCode = exitCodes.needsPerson;
    return;
  }
  // A commit that is not the latest goes as it is, for the daemon to refuse in its own words.
  const commit = task.commit?.startsWith(options.commit ?? "") ? task.commit : (options.commit ?? "none");
  const accepted = await client.accept(task.id, commit);
  const kinds = accepted.findings.map(({ kind }) => kind).join(", ");
  const merging = task.merge?.status === "pending" ? ` ${describeAccepting(task)}` : "";
  printDecision(accepted, `Accepted ${short(commit)} of task ${task.id}, with ${kinds}.${merging}`, options);
}

async function agrees(task: Task): Promise<boolean> {
  if (canAsk()) await discardTypeahead();
  const width = columns(process.stderr);
  say(
    ...findingLines(task.findings, `shonin diff ${task.id}`, width),
    ...summaryLines(task, width),
    "",
    `Accept: ${describeAccepting(task)}`,
  );
  return !canAsk() || confirm(`Accept ${short(task.commit ?? "")}?`, false);
}

function checkCommit(value: string): string {
  if (value.length >= 4) return value;
  throw new InvalidArgumentError("Expected at least 4 characters of the snapshot that `shonin show` prints.");
}
