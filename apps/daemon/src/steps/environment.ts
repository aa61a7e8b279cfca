import { join } from "node:path";
import { toolchainVariables } from "@shonin/core/run/environment";
import { secretsInText, secretsInValue, secretsInVariables } from "@shonin/core/secrets/variables";
import type { TaskRecord } from "@shonin/core/task/record";
import { createRedactor, type Redactor } from "@shonin/core/text/redact";
import { ownSecrets } from "../own-secrets.ts";
import type { Services } from "../services.ts";
import { listAccounts } from "../store/accounts.ts";
import { findProject } from "../store/projects.ts";
import { readEnvironment } from "../store/tasks.ts";
import { taskVariables } from "../task-variables.ts";
import { copiedSecrets } from "./copied-secrets.ts";

/**
 * The variables of a task's steps, and what masks their secrets in anything that is stored.
 * `root` holds the task's folders, whose copied files may be older than the repository's.
 */
export async function environmentOf(
  { db, env, home, repositories }: Services,
  task: TaskRecord,
  root?: string,
): Promise<{ env: Record<string, string>; redactor: Redactor }> {
  const own = await readEnvironment(db, task.id);
  const { repo } = await findProject(db, task.project);
  const toolchain = toolchainVariables(own);
  const folders = [repositories.mirrorOf(repo).localFolder, root && join(root, "agent")];

  // Every source of a step's secrets is a line of this list.
  const secrets = [
    ownSecrets(env, home),
    Object.entries(own).flatMap(([name, value]) => (name in toolchain ? [] : secretsInValue(value))),
    secretsInVariables(toolchain),
    secretsInVariables(task.settings.env),
    secretsInText(repo),
    (await listAccounts(db)).flatMap(({ id, variables }) =>
      id === task.settings.account
        ? Object.values(variables).flatMap(secretsInValue)
        : secretsInVariables(variables),
    ),
    await copiedSecrets(
      folders.filter((folder) => typeof folder === "string"),
      task.settings.copy,
    ),
  ];
  return {
    env: taskVariables(task, env, own),
    redactor: createRedactor(secrets.flat()),
  };
}
