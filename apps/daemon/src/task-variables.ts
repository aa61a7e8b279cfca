import { delimiter } from "node:path";
import { inheritedVariables } from "@shonin/core/run/environment";
import type { TaskRecord } from "@shonin/core/task/record";

type Variables = Record<string, string>;

/** For a task's steps, and for a person who takes it over. `own` is what was stored with the task. */
export function taskVariables(task: TaskRecord, daemon: NodeJS.ProcessEnv, own: Variables): Variables {
  return { ...inheritedVariables(daemon), ...own, ...task.settings.env, SHONIN_TASK: task.id };
}

export function firstOnPath(folder: string, env: Variables): Variables {
  return { ...env, PATH: [folder, env.PATH].filter(Boolean).join(delimiter) };
}
