import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@shonin/client/client";
import type { DryRun, Project } from "@shonin/core/api/responses";
import { toolchainVariables } from "@shonin/core/run/environment";
import type { Command } from "commander";
import { readProse } from "../arguments.ts";
import { connect, type Daemon } from "../daemon/connect.ts";
import { exitCodes } from "../exit.ts";
import { attend } from "../follow/attend.ts";
import { tryGit } from "../repository/git.ts";
import { checkoutNotices, unpushedNotices } from "../repository/notices.ts";
import { ensureProject } from "../repository/project.ts";
import { repositoryRoot } from "../repository/root.ts";
import { addSettingsFlags, readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { table } from "../terminal/layout.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { sayNextSteps } from "../views/next.ts";
import { termsRows } from "../views/settings.ts";

type Options = SettingsFlags & {
  project?: string;
  repo?: string;
  base?: string;
  detach?: boolean;
  json?: boolean;
};

export const examples = [
  'shonin run "fix the date parsing"',
  'shonin run "add a --verbose flag" --test "npm run test:unit" --budget 3',
  "shonin run - --detach < task.md",
];

export function define(command: Command): void {
  command
    .argument("<prompt>", "What to do, in quotes; - reads it from stdin")
    .option("-p, --project <name>", "The project (default: that of the repository)")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--base <ref>", "The branch, tag or commit to start from (default: HEAD)")
    .option("-d, --detach", "Print the task's id and return at once")
    .option("--json", "Print the task as JSON")
    .action(run);
  addSettingsFlags(command);
}

async function run(argument: string, options: Options): Promise<void> {
  const settings = await readSettingsFlags(options);
  const prompt = await readProse("prompt", argument);
  const { daemon, project, notices } = await locate(options);
  const { client, isLocal } = daemon;
  const toolchain = isLocal ? toolchainVariables(process.env) : undefined;
  const request = { project: project.id, base: options.base, settings, toolchain };

  const [terms, earlier] = await Promise.all([
    client.dryRun(request),
    client.listTasks({ project: project.id, limit: 1 }),
  ]);
  if (terms.agent.problem !== null) throw new Error(terms.agent.problem);
  const isFirst = isLocal && earlier.items.length === 0;
  if (isFirst && canAsk()) await discardTypeahead();
  say(
    `${bold(project.name)} ${dim(isLocal ? project.repo : `${project.repo} on ${daemon.url}`)}`,
    ...table(termsRows(terms), "  "),
    "",
  );
  for (const notice of [...notices, ...terms.notices]) warn(notice);
  if (isFirst && !(await welcome(client, project, terms))) {
    say("No task was started. `shonin init` writes a shonin.toml, where these settings can be changed.");
    process.exitCode = exitCodes.cancelled;
    return;
  }

  const task = await client.createTask({ ...request, prompt });
  if (!options.detach) {
    say(`Task ${bold(task.id)}`);
    return attend(client, task, options);
  }
  if (options.json) printJson(task);
  else print(task.id);
  sayNextSteps(task);
}

/** Where the task goes, and what of this checkout it will lack. */
async function locate(options: Options): Promise<{ daemon: Daemon; project: Project; notices: string[] }> {
  if (options.project !== undefined) {
    const [daemon, root] = await Promise.all([connect(), repositoryRoot(options.repo).catch(() => null)]);
    const project = await daemon.client.getProject(options.project);
    return { daemon, project, notices: root === null ? [] : await noticesFor(daemon, root) };
  }
  const root = await repositoryRoot(options.repo);
  const daemon = await connect();
  const [project, notices] = await Promise.all([ensureProject(daemon, root), noticesFor(daemon, root)]);
  return { daemon, project, notices };
}

async function noticesFor({ isLocal }: Daemon, root: string): Promise<string[]> {
  return [...(await checkoutNotices(root)), ...(isLocal ? [] : await unpushedNotices(root))];
}

/** A project's first run. False if the person would rather not go on. */
async function welcome(client: Client, project: Project, { settings, sources }: DryRun): Promise<boolean> {
  const lacksDotEnv =
    !settings.copy.includes(".env") &&
    sources.copy !== "task" &&
    existsSync(join(project.repo, ".env")) &&
    (await tryGit(project.repo, ["check-ignore", ".env"])) !== null;
  if (!canAsk()) {
    if (lacksDotEnv)
      warn('Git ignores .env, so tasks do not get it. If the tests need it, set copy = [".env"].');
    return true;
  }
  if (!(await confirm("This is the first task in this repository. Go on?", true))) return false;
  if (
    lacksDotEnv &&
    (await confirm("Copy .env into this project's tasks? The agent can then read it.", false))
  ) {
    await client.updateProject(project.id, { settings: { copy: [...settings.copy, ".env"] } });
  }
  say("");
  return true;
}
