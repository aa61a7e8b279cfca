import { defaultSettings, type ProjectSettings, type SettingsPatch } from "@shonin/core/project/settings";
import type { Command } from "commander";
import { collect } from "./arguments.ts";
import { UsageError } from "./exit.ts";

export type SettingsFlags = {
  test?: string | false;
  setup?: string | false;
  agent?: string;
  account?: string;
  model?: string;
  budget?: string;
  protect?: string[];
  report?: string;
  baseline?: boolean;
  set?: string[];
};

export function addSettingsFlags(command: Command, heading: string = "Settings, for this task:"): Command {
  return command
    .optionsGroup(heading)
    .option("--test <command>", "The command that runs the tests")
    .option("--no-test", "Run no tests; the task is only self-checked")
    .option("--setup <command>", "The command that installs dependencies")
    .option("--no-setup", "Install nothing")
    .option("--protect <glob>", "More files that count as tests; can be repeated", collect)
    .option("--report <path>", "A JUnit XML file that the tests write")
    .option("--baseline", "Run the tests on the base commit too (the default)")
    .option("--no-baseline", "Do not; vanished tests then go unnoticed")
    .option("--agent <name>", "The agent CLI that does the work, such as codex")
    .option("--account <name>", "The account to bill: an id, a label, or default")
    .option("--model <name>", "The agent's model")
    .option("--budget <dollars>", "The most that the task may cost")
    .option("--set <key=value>", "Any setting, such as memory=6G; can be repeated", collect);
}

/** The settings that the flags give, checked, or undefined if they give none. */
export function readSettingsFlags(flags: SettingsFlags): Promise<SettingsPatch | undefined> {
  return readFlags(flags, "settingsPatchSchema");
}

/** The same, with those that only a project's record may hold. */
export function readProjectFlags(flags: SettingsFlags): Promise<ProjectSettings | undefined> {
  return readFlags(flags, "projectSettingsSchema");
}

async function readFlags(
  flags: SettingsFlags,
  schema: "settingsPatchSchema" | "projectSettingsSchema",
): Promise<ProjectSettings | undefined> {
  const { test, setup, protect, report, baseline, agent, account, model, budget, set = [] } = flags;
  if (test === "false") throw new UsageError("--test false would always fail. For no tests, use --no-test.");
  const given = new Map<string, unknown>();
  for (const assignment of set) assign(given, assignment);
  const budgetUsd = budget === undefined ? undefined : toNumber(budget.replace(/^\$/, ""));
  const flagged = { test, setup, protect, report, baseline, agent, account, model, budgetUsd };
  for (const [key, value] of Object.entries(flagged)) {
    if (value !== undefined) given.set(key, value);
  }
  if (given.size === 0) return undefined;

  const schemas = await import("@shonin/core/project/schema");
  const result = schemas[schema].safeParse(Object.fromEntries(given));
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
  } else if (key === "holdout") {
    throw new UsageError("holdout belongs to a project. Set it with `shonin project set --holdout -`.");
  } else if (value === undefined) {
    throw new UsageError(`--set takes key=value, such as memory=6G; got "${assignment}".`);
  } else {
    given.set(key, convert(key, value, given.get(key)));
  }
}

/** A flag's value is always text, so a value of the setting tells which type is meant. */
function convert(key: string, value: string, earlier: unknown): unknown {
  const model: unknown = Reflect.get({ ...defaultSettings, concurrency: 1, separateApprover: true }, key);
  if (Array.isArray(model)) return value === "" ? [] : [...(Array.isArray(earlier) ? earlier : []), value];
  if (typeof model === "number") return toNumber(value);
  if (typeof model === "boolean" && value === "false") return false;
  if (model === true && value === "true") return true;
  return model === null && value === "" ? null : value;
}

function toNumber(value: string): number | string {
  return /^-?\d*\.?\d+$/.test(value) ? Number(value) : value;
}
