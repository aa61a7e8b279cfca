import { addDays, longestPeriodDays } from "@shonin/core/stats/periods";
import { incompleteNotice } from "@shonin/core/stats/wording";
import { type Command, InvalidArgumentError, Option } from "commander";
import { projectHelp, wholeNumber } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { statsLines } from "../views/stats.ts";

type Options = { project?: string; days?: number; from?: string; to?: string; json?: boolean };

export const examples = [
  "shonin stats",
  "shonin stats --project api --days 90",
  "shonin stats --from 2030-01-01 --to 2030-03-31 --json",
];

export function define(command: Command): void {
  command
    .option("-p, --project <name>", `${projectHelp} (default: all)`)
    .addOption(
      new Option("--days <count>", "The period's length (default: 30)")
        .argParser(wholeNumber(1, longestPeriodDays))
        .conflicts("from"),
    )
    .option("--from <day>", "Its first day, in UTC", checkDay)
    .option("--to <day>", "Its last day (default: today)", checkDay)
    .option("--json", "Print the figures as JSON")
    .action(show);
}

async function show({ project, days, from, to, json }: Options): Promise<void> {
  const { client } = await connect();
  const start = days === undefined ? from : addDays(to ?? new Date().toISOString().slice(0, 10), 1 - days);
  const stats = await client.stats({ project, from: start, to });
  if (!stats.isComplete) warn(incompleteNotice);
  if (json) return printJson(stats);
  print(...statsLines(stats, stats.project ? (await client.getProject(stats.project)).name : "All projects"));
}

function checkDay(value: string): string {
  if (!Number.isNaN(Date.parse(value)) && addDays(value, 0) === value) return value;
  throw new InvalidArgumentError("Expected a day such as 2030-01-31.");
}
