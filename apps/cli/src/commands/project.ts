import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import type { Project } from "@shonin/core/api/responses";
import type { Command } from "commander";
import { connect, type Daemon } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { allProjects, ensureProject, findProject } from "../repository/project.ts";
import { repositoryRoot } from "../repository/root.ts";
import { addSettingsFlags, readProjectFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, printRows, say } from "../terminal/output.ts";
import { projectLines } from "../views/project.ts";

type Options = { project?: string; repo?: string; json?: boolean };

export const examples = [
  "shonin project show",
  'shonin project set --protect "checks/**" --set env.API_KEY',
  "shonin project set --holdout - < holdout-command.txt",
  "shonin project set --set separateApprover=true",
  "shonin project unset holdout",
];

export function define(command: Command): void {
  const onOne = (usage: string, summary: string): Command =>
    command
      .command(usage)
      .description(summary)
      .option("-p, --project <name>", "The project (default: that of the repository)")
      .option("--repo <dir>", "The repository (default: the one you are in)")
      .option("--json", "Print the project as JSON");
  command
    .command("list", { isDefault: true })
    .description("List projects, oldest first")
    .option("--json", "Print an array of projects")
    .action(list);
  command
    .command("add <url>")
    .description("Register a repository by its git URL")
    .option("--name <name>", "The project's name (default: the repository's)")
    .option("--json", "Print the project as JSON")
    .action(add);
  onOne("show", "Show a project's own settings").action(show);
  const setter = onOne("set", "Change settings for a project's later tasks")
    .option("--holdout <file>", "A file with a second test command that no agent sees; - is stdin")
    .action(set);
  addSettingsFlags(setter, "Settings:");
  onOne("unset <key...>", "Remove settings, such as holdout or env.NAME").action(unset);
}

async function list({ json }: Options): Promise<void> {
  const projects = await allProjects((await connect()).client);
  const rows = projects.map(({ id, name, repo }) => [id, name, repo]);
  if (json) printJson(projects);
  else if (rows.length === 0) say("No projects yet. `shonin run` makes one for the repository you are in.");
  else printRows(["ID", "NAME", "REPOSITORY"], rows);
}

async function add(repo: string, options: Options & { name?: string }): Promise<void> {
  refuseInsideStep("add a project");
  printProject(await (await connect()).client.createProject({ repo, name: options.name }), options);
}

async function show(options: Options): Promise<void> {
  printProject(await chosenProject(await connect(), options, "refuse"), options);
}

async function set(options: Options & SettingsFlags & { holdout?: string }): Promise<void> {
  refuseInsideStep("change a project");
  const flags = await readProjectFlags(options);
  const holdout = options.holdout === undefined ? undefined : await readHoldout(options.holdout);
  if (!flags && !holdout) throw new UsageError("No setting was given. See `shonin project set --help`.");
  const daemon = await connect();
  const { id } = await chosenProject(daemon, options, "create");
  printProject(await daemon.client.updateProject(id, { settings: { ...flags, holdout } }), options);
}

async function unset(keys: string[], options: Options): Promise<void> {
  refuseInsideStep("change a project");
  const daemon = await connect();
  const { id } = await chosenProject(daemon, options, "refuse");
  printProject(await daemon.client.updateProject(id, { unset: keys }), options);
}

async function chosenProject(
  daemon: Daemon,
  options: Options,
  ifNone: "create" | "refuse",
): Promise<Project> {
  if (options.project !== undefined) return daemon.client.getProject(options.project);
  const repo = await repositoryRoot(options.repo);
  if (ifNone === "create" || !daemon.isLocal) return ensureProject(daemon, repo);
  const project = await findProject(daemon, repo);
  if (project) return project;
  throw new Error(`${repo} has no project yet. \`shonin project set\` or \`shonin run\` makes one.`);
}

/** No message repeats `source`, which may be the command itself, given by mistake. */
async function readHoldout(source: string): Promise<string> {
  if (source === "-" && process.stdin.isTTY) say("Type the command, then Ctrl-D on a line of its own.");
  const command = await (source === "-" ? text(process.stdin) : readFile(source, "utf8")).catch(() => {
    throw new UsageError("--holdout takes a readable file that holds the command, or - for stdin.");
  });
  if (command.trim() !== "") return command.trim();
  throw new UsageError("The held-out command is blank. To remove it: shonin project unset holdout");
}

function printProject(project: Project, { json }: Options): void {
  if (json) printJson(project);
  else print(...projectLines(project));
}
