import { inheritedVariables, toolchainVariables } from "@shonin/core/run/environment";
import type { TaskRecord } from "@shonin/core/task/record";
import { createRedactor, type Redactor } from "@shonin/core/text/redact";
import type { Services } from "../services.ts";
import { readEnvironment } from "../store/tasks.ts";

const credentialNames = /^(ANTHROPIC|CLAUDE|AWS|GOOGLE)_.*(KEY|TOKEN|SECRET)$/;

/** The variables of a task's steps, and what masks the secret ones in anything that is stored. */
export async function environmentOf(
  { db, env }: Services,
  task: TaskRecord,
): Promise<{ env: Record<string, string>; redactor: Redactor }> {
  const own = await readEnvironment(db, task.id);
  const toolchain = toolchainVariables(own);
  const secrets = [
    ...Object.entries(own).filter(([name]) => !(name in toolchain)),
    ...Object.entries(env).filter(([name]) => credentialNames.test(name)),
  ];
  return {
    env: { ...inheritedVariables(env), ...own, ...task.settings.env, SHONIN_TASK: task.id },
    redactor: createRedactor(secrets.map(([, value]) => value ?? "")),
  };
}
