import { endOrphans } from "@shonin/host/leftovers/end-orphans";
import { endLeftovers, type Leftovers } from "@shonin/host/leftovers/leftovers";
import { findOrphans, type Listed, type Survey } from "@shonin/host/leftovers/orphans";
import type { Command } from "commander";
import { exitCodes, messageOf, UsageError } from "../exit.ts";
import { isInsideStep } from "../step.ts";
import { ask, canAsk, discardTypeahead } from "../terminal/ask.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { currentRun, leftoverLines, orphanLines } from "../tools/leftovers.ts";

type Options = { all?: boolean; json?: boolean };

export const examples = ["shonin reap", "shonin reap 4312 4377", "shonin reap --all"];

export function define(command: Command): void {
  command
    .argument("[pid...]", "Listed processes to end, with their descendants")
    .option("--all", "End every listed process")
    .option("--json", "Print the list, or what was ended, as JSON")
    .action((pids: string[], options: Options) => (isInsideStep() ? reapRun : reapFolder)(pids, options));
}

async function reapRun(pids: string[], { all, json }: Options): Promise<void> {
  if (pids.length > 0 || all) {
    throw new UsageError(
      "Inside a task, `shonin reap` takes no pid and no --all, so nothing was ended. Run it alone to end what earlier commands left running.",
    );
  }
  const runId = currentRun();
  if (runId === null) {
    throw new UsageError(
      "Inside a task, `shonin reap` finds leftovers by SHONIN_RUN, which is not set, so nothing was ended. Run it with the step's own environment.",
    );
  }
  report(await endLeftovers(runId), json, "Found no leftovers from earlier commands.");
}

async function reapFolder(pids: string[], { all, json }: Options): Promise<void> {
  if (all && pids.length > 0) throw new UsageError("Expected pids or --all; got both. Nothing was ended.");
  const survey = await findOrphans(process.cwd());
  const { folder, orphans } = survey;
  const none = `Found no orphans under ${folder}.`;
  if (all || pids.length > 0) return report(await endOrphans(all ? orphans : pick(pids, survey)), json, none);
  if (json) return printJson({ folder, orphans });
  if (orphans.length === 0) return print(none);
  if (!canAsk()) {
    const next = `shonin reap ${orphans.map(({ pid }) => pid).join(" ")}`;
    return print(
      ...orphanLines(survey),
      "",
      "Nothing was ended. To end them, or only some, run:",
      `  ${next}`,
    );
  }

  say(...orphanLines(survey), "");
  const chosen = await askWhich(survey);
  // The question may have stood for hours, and what was chosen may host an agent by now.
  const stillListed = everyListed(await findOrphans(folder)).filter((now) =>
    chosen.some(({ pid, startedAt }) => pid === now.pid && startedAt === now.startedAt),
  );
  report(await endOrphans(stillListed), json, "Nothing was ended.");
}

async function askWhich(survey: Survey): Promise<Listed[]> {
  await discardTypeahead();
  while (true) {
    const answer = await ask('End which? Type pids or "all", or Enter for none:');
    if (!answer || /^n(o|one)?$/i.test(answer)) return [];
    if (/^a(ll)?$/i.test(answer)) return survey.orphans;
    try {
      return pick(answer.match(/[^\s,]+/g) ?? [], survey);
    } catch (error) {
      say(messageOf(error));
    }
  }
}

function pick(words: string[], survey: Survey): Listed[] {
  const listed = everyListed(survey);
  const refusals = words.flatMap((word) => {
    if (!/^\d+$/.test(word)) return `Expected a pid, such as 4312; got "${word}".`;
    return listed.some(({ pid }) => pid === Number(word))
      ? []
      : `${word} ${survey.whyUnlisted(Number(word))}.`;
  });
  if (refusals.length > 0)
    throw new UsageError([...refusals, "Nothing was ended. `shonin reap` lists what can be."].join("\n"));
  return listed.filter(({ pid }) => words.map(Number).includes(pid));
}

function everyListed({ orphans }: Survey): Listed[] {
  return orphans.flatMap((orphan) => [orphan, ...orphan.descendants]);
}

function report(leftovers: Leftovers, json: boolean | undefined, whenEmpty: string): void {
  if (leftovers.survivors.length > 0) process.exitCode = exitCodes.error;
  const lines = leftoverLines(leftovers);
  if (json) printJson(leftovers);
  else print(...(lines.length > 0 ? lines : [whenEmpty]));
}
