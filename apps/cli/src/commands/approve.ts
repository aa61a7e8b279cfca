import type { Task } from "@shonin/core/api/task";
import { patchSettings } from "@shonin/core/project/resolve";
import { withGrants } from "@shonin/core/task/denials";
import type { Command } from "commander";
import { checkHash, idHelp, readProse } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { exitCodes } from "../exit.ts";
import { editPlan } from "../follow/edit-plan.ts";
import {
  addDenialFlags,
  addSettingsFlags,
  type DenialFlags,
  grantsFor,
  readSettingsFlags,
  type SettingsFlags,
  withKnownFailures,
} from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { printDecision } from "../views/decision.ts";
import { replyCommand } from "../views/denials.ts";
import { requestLines } from "../views/request.ts";
import { shortHash } from "../views/settings.ts";

type Options = SettingsFlags &
  DenialFlags & { plan?: string; edit?: boolean; note?: string; knownFailures?: boolean; json?: boolean };

export const examples = [
  "shonin approve 3f9a",
  "shonin approve 3f9a --edit",
  'shonin approve 3f9a --note "add no dependency"',
  "shonin approve 3f9a --plan 5d41402a --budget 20",
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--plan <hash>", "Approve only the revision with this hash, or prefix", checkHash)
    .option("-e, --edit", "Change the plan in $VISUAL or $EDITOR first")
    .option("--note <text>", "Goes to the agent with the plan; - reads it from stdin")
    .option("--known-failures", "Take the tests that fail on the base as known failures")
    .option("--json", "Print the task as JSON")
    .action(approve);
  addDenialFlags(addSettingsFlags(command));
}

async function approve(id: string, options: Options): Promise<void> {
  refuseInsideStep("approve a plan");
  const flagged = await readSettingsFlags(options);
  const note = options.note === undefined ? undefined : await readProse("note", options.note);
  const { client } = await connect();
  const found = await client.getTask(id);
  const patch = options.knownFailures ? withKnownFailures(found, flagged) : flagged;
  const grants = grantsFor(found, options);
  const settings = grants.length > 0 ? withGrants(found.settings, grants, patch) : patch;
  const isAtGate = found.state === "awaiting_approval";
  const named = found.plan?.hash.startsWith(options.plan ?? "") ? found.plan : null;
  const task = options.edit && isAtGate && named ? await editPlan(client, found.id, named) : found;
  const asks = options.plan === undefined && isAtGate && canAsk();
  if (
    !task ||
    (asks && !(await agrees({ ...task, settings: patchSettings(task.settings, settings ?? {}) })))
  ) {
    say(`Not approved. To send it back: shonin ${replyCommand(task ?? found, '"NOTE"')}`);
    process.exitCode = exitCodes.needsPerson;
    return;
  }
  // A hash that is not the current plan's goes as it is, for the daemon to refuse in its own words.
  const planHash = (named && task.plan?.hash) ?? options.plan ?? "none";
  const approved = await client.approve(task.id, { planHash, note, settings });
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
