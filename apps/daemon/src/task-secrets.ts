import { join } from "node:path";
import { toolchainVariables } from "@shonin/core/run/environment";
import {
  secretsInText,
  secretsInValue,
  secretsInVariable,
  secretsInVariables,
} from "@shonin/core/secrets/variables";
import type { TaskRecord } from "@shonin/core/task/record";
import { createRedactor, type Redactor } from "@shonin/core/text/redact";
import { copiedSecrets } from "./copied-secrets.ts";
import { ownSecrets } from "./own-secrets.ts";
import type { Runtime } from "./runtime.ts";
import { listAccounts } from "./store/accounts.ts";
import { findProject } from "./store/projects.ts";
import { readEnvironment } from "./store/tasks.ts";
import { type GivenVariables, sortVariables } from "./task-variables.ts";

/** `redactor` finds and masks the secrets that a task's steps can get at. `logins` are the accounts' folders. */
export type Secrets = { given: GivenVariables; redactor: Redactor; logins: string[] };

/** `root` holds the task's folders, whose copied files may be older than the repository's. */
export async function readSecrets(
  { db, env, home, repositories }: Runtime,
  task: TaskRecord,
  root?: string,
): Promise<Secrets> {
  const [{ repo, settings }, kept, accounts] = await Promise.all([
    findProject(db, task.project),
    readEnvironment(db, task.id),
    listAccounts(db),
  ]);
  const given = sortVariables(task.settings, kept, settings.env);
  const folders = [repositories.mirrorOf({ repo }).localFolder, root && join(root, "agent")];

  // Every source of a step's secrets is a line of this list.
  const secrets = [
    ownSecrets(env, home),
    givenSecrets(given),
    secretsInText(repo),
    accounts.flatMap(({ id, variables }) =>
      id === task.settings.account
        ? Object.values(variables).flatMap(secretsInValue)
        : secretsInVariables(variables),
    ),
    await copiedSecrets(
      folders.filter((folder) => typeof folder === "string"),
      task.settings.copy,
    ),
  ];
  const logins = accounts.flatMap(({ agent, folder }) =>
    folder === null ? [] : join(folder, agent === "gemini" ? ".gemini" : ""),
  );
  return { given, redactor: createRedactor(secrets.flat()), logins };
}

export function givenSecrets({ toolchain, committed, secret }: GivenVariables): string[] {
  const paths = toolchainVariables(secret);
  return [
    ...Object.entries(secret).flatMap(([name, value]) =>
      name in paths ? secretsInVariable(name, value) : secretsInValue(value),
    ),
    ...secretsInVariables(toolchain),
    ...secretsInVariables(committed),
  ];
}
