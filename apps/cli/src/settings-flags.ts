import { defaultSettings, type SettingsPatch } from "@shonin/core/project/settings";
import type { Command } from "commander";
import { UsageError } from "./exit.ts";

export type SettingsFlags = {
  test?: string | false;
  setup?: string | false;
  model?: string;
  budget?: string;
  set?: string[];
};

export function addSettingsFlags(command: Command): Command {
  return command
    .optionsGroup("Settings, for this task:")
    .option("--test <command>", "The command that runs the tests")
    .option("--no-test", "Run no tests; the task is only self-checked")
    .option("--setup <command>", "The command that installs dependencies")
    .option("--no-setup", "Install nothing")
    .option("--model <name>", "The agent's model")
    .option("--budget <dollars>", "The most that the task may cost")
    .option("--set <key=value>", "Any setting, such as memory=6G; can be repeated", collect);
}

/** The settings that the flags give, checked, or undefined if they give none. */
export async function readSettingsFlags(flags: SettingsFlags): Promise<SettingsPatch | undefined> {
  const { test, setup, model, budget, set = [] } = flags;
  if (test === "false") throw new UsageError("--test false would always fail. For no tests, use --no-test.");
  const given = new Map<string, unknown>();
  for (const assignment of set) assign(given, assignment);
  const budgetUsd = budget === undefined ? undefined : toNumber(budget.replace(/^\$/, ""));
  for (const [key, value] of Object.entries({ test, setup, model, budgetUsd })) {
    if (value !== undefined) given.set(key, value);
  }
  if (given.size === 0) return undefined;

  const { settingsPatchSchema } = await import("@shonin/core/project/schema");
  const result = settingsPatchSchema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  throw new UsageError([...new Set(result.error.issues.map((issue) => issue.message))].join("\n"));
}

function assign(given: Map<string, unknown>, assignment: string): void {
  const [, key = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(assignment) ?? [];
  if (key.startsWith("env.")) {
    const name = key.slice("env.".length);
    // With no value it comes from this shell, which keeps a secret out of `ps` and the history.
    const variable = value ?? process.env[name];
    if (variable === undefined) throw new UsageError(`--set ${key} has no value, and ${name} is not set.`);
    given.set("env", Object.assign({}, given.get("env"), { [name]: variable }));
  } else if (value === undefined) {
    throw new UsageError(`--set takes key=value, such as memory=6G; got "${assignment}".`);
  } else {
    given.set(key, convert(key, value, given.get(key)));
  }
}

/** A flag's value is always text, so the setting's default tells which type is meant. */
function convert(key: string, value: string, earlier: unknown): unknown {
  const model: unknown = Reflect.get(defaultSettings, key);
  if (Array.isArray(model)) return value === "" ? [] : [...(Array.isArray(earlier) ? earlier : []), value];
  if (typeof model === "number") return toNumber(value);
  if (model === false && value === "false") return false;
  return model === null && value === "" ? null : value;
}

function toNumber(value: string): number | string {
  return /^-?\d*\.?\d+$/.test(value) ? Number(value) : value;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
