import type { Grant, Task } from "@shonin/core/api/task";
import { defaultSettings, type ProjectSettings, type SettingsPatch } from "@shonin/core/project/settings";
import { openDenials } from "@shonin/core/task/denials";
import { offerKnownFailures } from "@shonin/core/verification/known-failures";
import { describeBaseline } from "@shonin/core/verification/verdict";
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

export type GrantFlags = { allow?: string[]; allowTool?: string[] };

export function addGrantFlags(command: Command): Command {
  return command
    .option("--allow <prefix>", "One more command that the agent may run; can be repeated", collect)
    .option(
      "--allow-tool <name>",
      "One more tool that it may use, such as WebSearch; can be repeated",
      collect,
    );
}

export type DenialFlags = GrantFlags & { allowDenied?: boolean };

export function addDenialFlags(command: Command): Command {
  return addGrantFlags(command).option(
    "--allow-denied",
    "Allow each call that `shonin show` lists as denied",
  );
}

export function grantsFor(task: Task, flags: DenialFlags): Grant[] {
  const denied = flags.allowDenied ? openDenials(task).map(({ grant }) => grant) : [];
  if (flags.allowDenied && denied.length === 0)
    throw new Error(`Task ${task.id} has no denied call to allow.`);
  return [...readGrantFlags(flags), ...denied];
}

/** Unlike `--set`, these add to the lists that are in force. */
export function readGrantFlags({ allow = [], allowTool = [] }: GrantFlags): Grant[] {
  return [
    ...allow.map((entry): Grant => ({ setting: "allow", entry })),
    ...allowTool.map((entry): Grant => ({ setting: "allowTools", entry })),
  ];
}

export function addSettingsFlags(command: Command, heading: string = "Settings, for this task:"): Command {
  return command
    .optionsGroup(heading)
    .option("--test <command>", "The command that runs the tests")
    .option("--no-test", "Run no tests, so that nothing is verified")
    .option("--setup <command>", "The command that installs dependencies")
    .option("--no-setup", "Install nothing")
    .option("--protect <glob>", "More files that count as tests; can be repeated", collect)
    .option("--report <path>", "A JUnit XML file that the tests write")
    .option("--baseline", "Run the tests on the base commit too (the default)")
    .option("--no-baseline", "Do not; vanished tests then go unnoticed")
    .option("--agent <name>", "The agent CLI that does the work, such as codex")
    .option("--account <name>", "The account to bill: a label, an id or its prefix, or default")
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

export function withKnownFailures(task: Task, patch: SettingsPatch = {}): SettingsPatch {
  const knownFailures = offerKnownFailures(task);
  if (knownFailures) return { ...patch, knownFailures };
  if (task.baseline?.failures) return patch;
  const seen = task.baseline ? describeBaseline(task.baseline) : "The tests were not run on the base commit.";
  throw new Error(`Task ${task.id} has no failures of the base to take by name. ${seen}`);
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
  } else if (/^(checks|review)\./.test(key)) {
    const [table = "", ...path] = key.split(".");
    const entry = { [path.join(".")]: table === "checks" && value === "false" ? false : value };
    given.set(table, Object.assign({}, given.get(table), entry));
  } else {
    given.set(key, convert(key, value, given.get(key)));
  }
}

/** A flag's value is always text, so a value of the setting tells which type is meant. */
function convert(key: string, value: string, earlier: unknown): unknown {
  const model: unknown = Reflect.get({ ...defaultSettings, concurrency: 1, separateApprover: true }, key);
  if (Array.isArray(model)) return value === "" ? [] : [...(Array.isArray(earlier) ? earlier : []), value];
  if (typeof model === "number") return toNumber(value);
  if ((typeof model === "boolean" || key === "checks") && value === "false") return false;
  if ((model === true || key === "review") && value === "true") return true;
  return model === null && value === "" ? null : value;
}

function toNumber(value: string): number | string {
  return /^-?\d*\.?\d+$/.test(value) ? Number(value) : value;
}
