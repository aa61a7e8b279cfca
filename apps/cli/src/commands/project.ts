import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Project } from "@shonin/core/api/responses";
import type { Command } from "commander";
import { projectHelp } from "../arguments.ts";
import { callerIs } from "../caller.ts";
import { connect, type Daemon } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { findMoved } from "../repository/moved.ts";
import { allProjects, ensureProject, findProject, refuseMoved } from "../repository/project.ts";
import { repositoryRoot } from "../repository/root.ts";
import { addSettingsFlags, readProjectFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { print, printJson, printRows, say } from "../terminal/output.ts";
import { projectLines, removalLines } from "../views/project.ts";

type Options = { project?: string; repo?: string; json?: boolean };

export const examples = [
  "shonin project show",
  'shonin project set --protect "checks/**" --set env.API_KEY',
  "shonin project set --holdout - < holdout-command.txt",
  "shonin project set --set separateApprover=true",
  "shonin project unset holdout",
  "shonin project set --project api --repo ~/code/api",
  "shonin project remove api",
];

export function define(command: Command): void {
  const onOne = (
    usage: string,
    summary: string,
    repoHelp = "The repository (default: the one you are in)",
  ): Command =>
    command
      .command(usage)
      .description(summary)
      .option("-p, --project <name>", `${projectHelp} (default: that of the repository)`)
      .option("--repo <dir>", repoHelp)
      .option("--json", "Print the project as JSON");
  command
    .command("list", { isDefault: true })
    .description("List projects, oldest first")
    .option("--json", "Print an array of projects")
    .action(list);
  command
    .command("add <url>")
    .description("Register a repository by its git URL or its folder")
    .option("--name <name>", "The project's name (default: the repository's)")
    .option("--json", "Print the project as JSON")
    .action(add);
  onOne("show", "Show a project's own settings").action(show);
  const setter = onOne(
    "set",
    "Change settings for a project's later tasks, or say where it has moved",
    "The repository. With --project, or if it has moved: its new folder or git URL",
  )
    .option("--holdout <file>", "A file with a second test command that no agent sees; - is stdin")
    .action(set);
  addSettingsFlags(setter, "Settings:");
  onOne("unset <key...>", "Remove settings, such as holdout or env.NAME").action(unset);
  onOne("remove [project]", "Remove a project, with its tasks and secrets; delivered branches stay")
    .option("-y, --yes", "Do not ask")
    .action(remove);
}

async function list({ json }: Options): Promise<void> {
  const projects = await allProjects((await connect()).client);
  const rows = projects.map(({ id, name, repo }) => [id, name, repo]);
  if (json) printJson(projects);
  else if (rows.length === 0)
    say(
      `No projects yet. ${callerIs("admin") ? "`shonin run` makes one for the repository you are in." : "An admin adds them."}`,
    );
  else printRows(["ID", "NAME", "REPOSITORY"], rows);
}

async function add(repo: string, options: Options & { name?: string }): Promise<void> {
  refuseInsideStep("add a project");
  const daemon = await connect();
  const project = await daemon.client.createProject({
    repo: await placeOf(daemon, repo),
    name: options.name,
  });
  await printProject(daemon, project, options);
}

async function show(options: Options): Promise<void> {
  const daemon = await connect();
  await printProject(daemon, await chosenProject(daemon, options, "refuse"), options);
}

async function set(options: Options & SettingsFlags & { holdout?: string }): Promise<void> {
  refuseInsideStep("change a project");
  const flags = await readProjectFlags(options);
  const holdout = options.holdout === undefined ? undefined : await readHoldout(options.holdout);
  const hasSettings = Boolean(flags || holdout);
  if (!hasSettings && options.repo === undefined)
    throw new UsageError("No setting was given. See `shonin project set --help`.");
  const daemon = await connect();
  const move = await findMove(daemon, options);
  if (!hasSettings && !move)
    throw new UsageError(
      "No setting was given, and no project has plainly moved there. Name the one that has with --project.",
    );
  const { id, settings: saved } = move?.project ?? (await chosenProject(daemon, options, "create"));
  const project = await daemon.client.updateProject(id, {
    repo: move?.repo,
    settings: {
      ...flags,
      checks: layOver(saved.checks, flags?.checks),
      review: layOver(saved.review, flags?.review),
      holdout,
    },
  });
  if (move && move.project.repo !== project.repo)
    say(`Project ${project.name} was at ${move.project.repo}. Its tasks go on from the new place.`);
  await printProject(daemon, project, options);
}

/** The daemon replaces a table whole, and `--set checks.lint=…` gives one entry of it. */
function layOver<Value>(saved: Value, given: Value): Value {
  return typeof saved === "object" && typeof given === "object" ? { ...saved, ...given } : given;
}

async function unset(keys: string[], options: Options): Promise<void> {
  refuseInsideStep("change a project");
  const daemon = await connect();
  const { id } = await chosenProject(daemon, options, "refuse");
  await printProject(daemon, await daemon.client.updateProject(id, { unset: keys }), options);
}

async function remove(name: string | undefined, options: Options & { yes?: boolean }): Promise<void> {
  refuseInsideStep("remove a project");
  if (name !== undefined && options.project !== undefined)
    throw new UsageError("Name the project once: as the argument, or with --project.");
  const daemon = await connect();
  const project = await chosenProject(daemon, { ...options, project: name ?? options.project }, "refuse");
  if (!callerIs("admin")) throw new Error("Removing a project needs the admin role.");
  const contents = await daemon.client.projectContents(project.id);
  if (contents.unfinished.length > 0)
    throw new Error(
      `Project ${project.name} has unfinished tasks: ${contents.unfinished.join(", ")}. Finish them, or end each with \`shonin cancel ID\`.`,
    );
  say(...removalLines(project, contents));
  if (!options.yes) {
    if (!canAsk()) throw new UsageError("Nothing was removed. With no terminal to ask on, add --yes.");
    await discardTypeahead();
    if (!(await confirm("Remove it?", false))) throw new Error("Nothing was removed.");
  }
  const removed = await daemon.client.removeProject(project.id);
  if (options.json) printJson(removed);
  else print(`Removed project ${project.name}.`);
}

/** Null where `--repo` only says which project is meant. */
async function findMove(
  daemon: Daemon,
  options: Options,
): Promise<{ project: Project; repo: string } | null> {
  if (options.repo === undefined) return null;
  const { client, isLocal } = daemon;
  const repo = await placeOf(daemon, options.repo);
  if (options.project !== undefined) return { project: await client.getProject(options.project), repo };
  if (!isLocal || isUrl(repo) || (await findProject(daemon, repo))) return null;
  const [project, other] = await findMoved(client, await allProjects(client), repo);
  return project && !other ? { project, repo } : null;
}

/** As the daemon is to be told it. A bare repository, or one on the server's disk, has no root here. */
async function placeOf({ isLocal }: Daemon, typed: string): Promise<string> {
  if (!isLocal || isUrl(typed)) return typed;
  return repositoryRoot(typed).catch(() => resolve(typed));
}

function isUrl(repo: string): boolean {
  return /^[^/]+:/.test(repo);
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
  await refuseMoved(daemon, repo);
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

async function printProject({ client }: Daemon, project: Project, { json }: Options): Promise<void> {
  if (json) return printJson(project);
  print(...projectLines(project, project.settings.account ? (await client.listAccounts()).items : []));
}
