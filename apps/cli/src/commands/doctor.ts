import type { Command } from "commander";
import { type Check, runChecks } from "../checks.ts";
import { exitCodes } from "../exit.ts";
import { columns, hanging } from "../terminal/layout.ts";
import { print, printJson } from "../terminal/output.ts";
import { bold, green, red, yellow } from "../terminal/style.ts";

const marks = { ok: green("✓"), warning: yellow("!"), problem: red("✗") };
const nameWidth = 10;

export const examples = ["shonin doctor"];

export function define(command: Command): void {
  command
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--json", "Print the checks as JSON")
    .action(doctor);
}

async function doctor({ repo, json }: { repo?: string; json?: boolean }): Promise<void> {
  const checks = await runChecks(repo);
  if (checks.some(({ status }) => status === "problem")) process.exitCode = exitCodes.error;
  if (json) printJson(checks);
  else print(...checks.flatMap(describe));
}

function describe({ name, status, message }: Check): string[] {
  return hanging(`${marks[status]} ${bold(name.padEnd(nameWidth))}`, message, columns(process.stdout));
}
