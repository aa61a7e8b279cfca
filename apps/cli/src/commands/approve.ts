import type { Task } from "@shonin/core/api/task";
import { patchSettings } from "@shonin/core/project/resolve";
import { type Command, InvalidArgumentError } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { exitCodes } from "../exit.ts";
import { addSettingsFlags, readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { printDecision } from "../views/decision.ts";
import { requestLines, shortHash } from "../views/request.ts";

type Options = SettingsFlags & { plan?: string; json?: boolean };

export const examples = ["shonin approve 3f9a", "shonin approve 3f9a --plan 5d41402a --budget 20"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--plan <hash>", "Approve only the revision with this hash, or prefix", checkHash)
    .option("--json", "Print the task as JSON")
    .action(approve);
  addSettingsFlags(command);
}

async function approve(id: string, options: Options): Promise<void> {
  refuseInsideStep("approve a plan");
  const settings = await readSettingsFlags(options);
  const { client } = await connect();
  const task = await client.getTask(id);
  const asks = options.plan === undefined && task.state === "awaiting_approval" && canAsk();
  if (asks && !(await agrees({ ...task, settings: patchSettings(task.settings, settings ?? {}) }))) {
    say(`Not approved. To send it back: shonin revise ${task.id} "NOTE"`);
    process.exitCode = exitCodes.needsPerson;
    return;
  }
  // A hash that is not the current plan's goes as it is, for the daemon to refuse in its own words.
  const planHash = task.plan?.hash.startsWith(options.plan ?? "") ? task.plan.hash : (options.plan ?? "none");
  const approved = await client.approve(task.id, { planHash, settings });
  const which = approved.plan
    ? `revision ${approved.plan.revision} (${shortHash(approved.plan)})`
    : "the plan";
  printDecision(approved, `Approved ${which} of task ${task.id}.`, options);
}

async function agrees(task: Task): Promise<boolean> {
  await discardTypeahead();
  say(...requestLines(task, columns(process.stderr)), "");
  return confirm("Approve this plan?", false);
}

function checkHash(value: string): string {
  if (value.length >= 4) return value;
  throw new InvalidArgumentError("Expected at least 4 characters of the hash that `shonin show` prints.");
}
