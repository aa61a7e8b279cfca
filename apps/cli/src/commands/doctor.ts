import type { Command } from "commander";
import { type Check, runChecks } from "../checks.ts";
import { catchInterrupts, exitCodes, UsageError } from "../exit.ts";
import { readSettingsFlags } from "../settings-flags.ts";
import { canAsk, confirm } from "../terminal/ask.ts";
import { columns, hanging } from "../terminal/layout.ts";
import { print, printJson } from "../terminal/output.ts";
import { bold, green, red, yellow } from "../terminal/style.ts";

type Options = {
  repo?: string;
  json?: boolean;
  live?: boolean;
  yes?: boolean;
  agent?: string;
  model?: string;
};

const marks = { ok: green("✓"), warning: yellow("!"), problem: red("✗") };
const nameWidth = 10;

export const examples = ["shonin doctor", "shonin doctor --live", "shonin doctor --live --yes --agent codex"];

export function define(command: Command): void {
  command
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--live", "Also take a tiny task to its verdict, for a few cents of your login")
    .option("-y, --yes", "With --live, spend without asking")
    .option("--agent <name>", "With --live, the agent to try (default: claude)")
    .option("--model <name>", "With --live, its model (default for claude: haiku)")
    .option("--json", "Print the checks as JSON")
    .action(doctor);
}

async function doctor(options: Options): Promise<void> {
  const { repo, json, live, yes, agent, model } = options;
  if (!live && (yes || agent || model)) throw new UsageError("--yes, --agent and --model go with --live.");
  const checks: Check[] = [];
  const report = (check: Check): void => {
    checks.push(check);
    if (!json) print(...describe(check));
  };
  if (live) await checkLive(options, report);
  else for (const check of await runChecks(repo)) report(check);
  if (checks.some(({ status }) => status === "problem")) process.exitCode = exitCodes.error;
  if (json) printJson(checks);
}

async function checkLive(
  { repo, yes, agent, model }: Options,
  report: (check: Check) => void,
): Promise<void> {
  if (!yes && !canAsk())
    throw new UsageError("--live asks before it spends your money, and there is no terminal. Add --yes.");
  const settings = (await readSettingsFlags({ agent, model })) ?? {};
  const { fitToShare, runLiveCheck } = await import("../live-check.ts");
  const share = (check: Check): void => report({ ...check, message: fitToShare(check.message) });
  for (const check of await runChecks(repo)) share(check);
  const signal = catchInterrupts();
  const maySpend = async (question: string): Promise<boolean> => yes || confirm(question, false, signal);
  await runLiveCheck({ settings, signal, maySpend, report: share });
}

function describe({ name, status, message }: Check): string[] {
  return hanging(`${marks[status]} ${bold(name.padEnd(nameWidth))}`, message, columns(process.stdout));
}
