import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@shonin/client/client";
import type { CreateTask } from "@shonin/core/api/requests";
import type { DryRun, Project } from "@shonin/core/api/responses";
import { exitCodes } from "../exit.ts";
import { tryGit } from "../repository/git.ts";
import type { Located } from "../repository/locate.ts";
import { canAsk, confirm, discardTypeahead } from "../terminal/ask.ts";
import { table } from "../terminal/layout.ts";
import { say, warn } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { termsRows } from "../views/settings.ts";

/** Says what a task would run and bill. False if the person would rather not go on. */
export async function agreeOnTerms(
  { daemon, project, notices }: Located,
  request: Omit<CreateTask, "prompt">,
): Promise<boolean> {
  const { client, isLocal } = daemon;
  const [terms, earlier] = await Promise.all([
    client.dryRun(request),
    client.listTasks({ project: project.id, limit: 1 }),
  ]);
  if (terms.agent.problem !== null) throw new Error(terms.agent.problem);
  const isFirst = isLocal && earlier.items.length === 0;
  if (isFirst && canAsk()) await discardTypeahead();
  say(
    `${bold(project.name)} ${dim(isLocal ? project.repo : `${project.repo} on ${daemon.url}`)}`,
    ...table(termsRows(terms, request.kind), "  "),
    "",
  );
  for (const notice of [...notices, ...terms.notices]) warn(notice);
  if (isFirst && !(await welcome(client, project, terms))) {
    say("No task was started. `shonin init` writes a shonin.toml, where these settings can be changed.");
    process.exitCode = exitCodes.cancelled;
    return false;
  }

  return true;
}

/** A project's first run. */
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
