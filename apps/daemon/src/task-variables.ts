import { delimiter } from "node:path";
import type { Task } from "@shonin/core/api/task";
import { inheritedVariables, toolchainVariables } from "@shonin/core/run/environment";
import { hidden, withoutHidden } from "@shonin/core/secrets/hidden";
import type { Redactor } from "@shonin/core/text/redact";
import type { Db } from "./database/database.ts";
import { findProject } from "./store/projects.ts";
import { readEnvironment } from "./store/tasks.ts";

type Variables = Record<string, string>;

/** A task's variables, by where they came from. Each kind outranks those before it. */
export type GivenVariables = {
  toolchain: Variables;
  /** From shonin.toml. */
  committed: Variables;
  /** The project's as they are now, and the task's own. No answer may hold their values. */
  secret: Variables;
};

/** For a task's steps, and for a person who takes it over. */
export function taskVariables(id: string, daemon: NodeJS.ProcessEnv, given: GivenVariables): Variables {
  return {
    ...inheritedVariables(daemon),
    ...given.toolchain,
    ...given.committed,
    ...given.secret,
    SHONIN_TASK: id,
  };
}

/** For an agent that has no approval yet. */
export function variablesBeforeApproval(
  id: string,
  daemon: NodeJS.ProcessEnv,
  given: GivenVariables,
): Variables {
  return taskVariables(id, daemon, { ...given, secret: toolchainVariables(given.secret) });
}

/** Also leaves out a committed key, or a proxy's address with a password in it. */
export function withoutSecrets(env: Variables, redactor: Redactor): Variables {
  return Object.fromEntries(Object.entries(env).filter(([, value]) => redactor.redact(value) === value));
}

/** `stored` is for a task that is not in the database yet. */
export async function readVariables(
  db: Db,
  { id, project, settings }: Pick<Task, "id" | "project" | "settings">,
  stored?: Variables,
): Promise<GivenVariables> {
  const [kept, { settings: ofProject }] = await Promise.all([
    stored ?? readEnvironment(db, id),
    findProject(db, project),
  ]);
  return sortVariables(settings, kept, ofProject.env);
}

/** `kept` are those in the task's row. */
export function sortVariables(
  settings: Task["settings"],
  kept: Variables,
  ofProject: Variables = {},
): GivenVariables {
  const toolchain = toolchainVariables(kept);
  const own = Object.entries(kept).filter(([name]) => !(name in toolchain) || settings.env[name] === hidden);
  return {
    toolchain,
    committed: withoutHidden(settings.env),
    secret: { ...ofProject, ...Object.fromEntries(own) },
  };
}

export function firstOnPath(folder: string, env: Variables): Variables {
  return { ...env, PATH: [folder, env.PATH].filter(Boolean).join(delimiter) };
}
