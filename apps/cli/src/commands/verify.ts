import { existsSync } from "node:fs";
import { realpath, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import { type BranchEvidence, describeBranch } from "@shonin/core/verification/branch";
import { branchMarkdown } from "@shonin/core/verification/receipt-markdown";
import { shoninHome } from "@shonin/host/home";
import { type Command, Option } from "commander";
import { catchInterrupts, exitCodes } from "../exit.ts";
import { git } from "../repository/git.ts";
import { repositoryRoot } from "../repository/root.ts";
import { addSettingsFlags, readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { columns, table } from "../terminal/layout.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { annotations } from "../verify/annotations.ts";
import { startProgress } from "../verify/progress.ts";
import { findRange, type Range } from "../verify/range.ts";
import { branchLines, mutantLine, mutationLines } from "../verify/view.ts";
import { commandRows, short } from "../views/settings.ts";

type Options = SettingsFlags & {
  base?: string;
  repo?: string;
  knownFailures?: boolean;
  verbose?: boolean;
  markdown?: boolean;
  json?: boolean;
  annotations?: string;
};

const codes = {
  verified: exitCodes.ok,
  findings: exitCodes.notVerified,
  no_new_failures: exitCodes.notVerified,
  untested: exitCodes.notVerified,
  failed: exitCodes.error,
};
const agentFlags = ["agent", "account", "model", "budget"];

export const examples = [
  "shonin verify",
  "shonin verify --base HEAD~1",
  "shonin verify --set copy=.env --set mutation=false",
  "shonin verify > receipt.md",
];

export function define(command: Command): void {
  command
    .option(
      "--base <ref>",
      "What HEAD is compared with (default: the remote's default branch, main or master)",
    )
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--known-failures", "Take the tests that fail on the base as known failures")
    .option("--verbose", "Show all that the commands print")
    .addOption(new Option("--markdown", "Print Markdown, as in a pipe").conflicts("json"))
    .option("--json", "Print the evidence as JSON")
    .option("--annotations <file>", "Also write annotations for GitHub Actions there")
    .action(verify);
  addSettingsFlags(command, "Settings, over those of the base:");
  for (const option of command.options) option.hideHelp(agentFlags.includes(option.name()));
}

async function verify(options: Options): Promise<void> {
  refuseInsideStep("give a verdict");
  const flagged = (await readSettingsFlags(options)) ?? {};
  const root = await repositoryRoot(options.repo);
  const range = await findRange(root, options.base);
  const notices = await noticesOn(root, range);
  const isForEyes = process.stdout.isTTY && !options.json && !options.markdown;
  const width = columns(process.stdout);
  const home = shoninHome(process.env);
  const signal = catchInterrupts();
  const progress = startProgress(options.verbose === true);
  let inForce: Settings | undefined;
  // A path that cannot be written is better found out before the tests than after.
  if (options.annotations !== undefined) await writeFile(options.annotations, "");

  say(`Verifying ${short(range.commit)} against ${range.base.ref} at ${short(range.base.commit)}`);
  if (!isForEyes) for (const notice of notices) warn(notice);
  const { verifyCommit } = await import("@shonin/daemon/verify");
  const evidence = await verifyCommit({
    ...{ ...range, ...progress, root, signal, settings: flagged, env: process.env },
    cli: [process.execPath, await realpath(process.argv[1] ?? "")],
    excusesBase: options.knownFailures === true,
    onSettings(resolved, more) {
      inForce = resolved.settings;
      notices.push(...more);
      if (resolved.settings.test !== false) say(...table(commandRows(resolved, "verify"), "  "), "");
    },
    onMutant: (mutant) => progress.tell(mutantLine(mutant)),
    onVerdict(seen, picturesFolder) {
      if (seen.preview?.shots.length) say(`The screenshots are in ${picturesFolder}, until the next call.`);
      if (inForce) notices.push(...adviceOn(seen, inForce, root, options));
      if (isForEyes) print("", ...branchLines(seen, notices, width), "");
    },
  }).catch((error: unknown) => Promise.reject(signal.aborted ? signal.reason : error));

  const { outcome, mark, sentence } = describeBranch(evidence);
  process.exitCode = codes[outcome];
  if (options.annotations !== undefined)
    await writeFile(
      options.annotations,
      annotations(evidence).map((line) => `${line}\n`),
    );
  if (isForEyes) return print(...mutationLines(evidence.mutation, width));
  say(`${mark} ${sentence}`);
  if (options.json) printJson({ outcome, ...evidence, notices });
  else print(branchMarkdown(evidence, notices, [root, home, homedir()]).trimEnd());
}

async function noticesOn(root: string, { base, commit }: Range): Promise<string[]> {
  const isDirty = (await git(root, ["status", "--porcelain", "--untracked-files=normal"])) !== "";
  return [
    isDirty && `There are uncommitted changes. They are left out: only ${short(commit)} is judged.`,
    commit === base.commit &&
      `HEAD has no commit that ${base.ref} lacks, so there is no change to audit. For the last commit, use --base HEAD~1.`,
  ].filter((notice) => notice !== false);
}

/** What to try when the tests fail on the base as well. */
function adviceOn(
  { baseline, failures }: BranchEvidence,
  { copy }: Settings,
  root: string,
  options: Options,
): string[] {
  if (baseline?.status === "passing" || !failures.some(({ check }) => check === null)) return [];
  return [
    baseline?.failures && !options.knownFailures && "To count only new failures, add --known-failures.",
    existsSync(join(root, ".env")) &&
      !copy.includes(".env") &&
      "If the tests need an untracked .env, add --set copy=.env.",
  ].filter((advice) => typeof advice === "string");
}
