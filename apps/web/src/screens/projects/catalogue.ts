import { accountAgents } from "@shonin/core/accounts/agents";
import { efforts } from "@shonin/core/project/effort";
import type { ProjectSettings } from "@shonin/core/project/settings";

export type SettingKey = Exclude<keyof ProjectSettings, "env">;

export const groups = ["Commands", "Limits", "People", "Agent", "Permissions", "Evidence"] as const;

/** `blank` is what the row says when the setting has no value. */
export type Setting = { group: (typeof groups)[number]; label: string; hint: string; blank?: string } & (
  | { kind: "command" | "secret" | "text" | "count" | "dollars" | "flag" | "list" | "account" }
  | { kind: "choice"; choices: readonly string[] }
  | { kind: "table"; example: string }
);

const own = "the agent's own";

/** Every setting but `env`, in the order shown. */
export const catalogue: Record<SettingKey, Setting> = {
  test: {
    group: "Commands",
    kind: "command",
    label: "Test command",
    hint: "Decides whether a task is done.",
  },
  setup: { group: "Commands", kind: "command", label: "Setup command", hint: "Installs dependencies." },
  build: { group: "Commands", kind: "command", label: "Build command", hint: "Runs before the tests." },
  checks: {
    group: "Commands",
    kind: "table",
    label: "Checks",
    hint: "Run once the tests pass.",
    example: '[checks]\nlint = "npm run lint"',
  },
  services: {
    group: "Commands",
    kind: "table",
    label: "Services",
    hint: "Servers that the tests need.",
    example: '[services.cache]\ncommand = "redis-server --port $PORT"',
  },
  preview: {
    group: "Commands",
    kind: "table",
    label: "Preview",
    hint: "A server to screenshot.",
    example: '[preview]\ncommand = "npm start"\npaths = ["/"]',
  },
  copy: { group: "Commands", kind: "list", label: "Files to copy", hint: "Untracked ones, such as .env." },
  budgetUsd: { group: "Limits", kind: "dollars", label: "Budget", hint: "Dollars for each task." },
  budgetTokens: {
    group: "Limits",
    kind: "count",
    label: "Token budget",
    hint: "If the agent reports no dollars.",
  },
  maxAttempts: { group: "Limits", kind: "count", label: "Attempts", hint: "Before a task stops as stalled." },
  memory: { group: "Limits", kind: "text", label: "Memory", hint: "The cap for each step, such as 3G." },
  testTimeout: { group: "Limits", kind: "text", label: "Test time limit", hint: "For one run, such as 10m." },
  agentTimeout: {
    group: "Limits",
    kind: "text",
    label: "Agent time limit",
    hint: "For one step, such as 60m.",
  },
  concurrency: {
    group: "Limits",
    kind: "count",
    label: "Steps at once",
    hint: "Over all workers.",
    blank: "no limit",
  },
  testConcurrency: { group: "Limits", kind: "count", label: "Test runs at once", hint: "On one machine." },
  separateApprover: {
    group: "People",
    kind: "flag",
    label: "Separate approver",
    hint: "Nobody approves their own task.",
  },
  account: {
    group: "People",
    kind: "account",
    label: "Account",
    hint: "Whose login is billed.",
    blank: "the daemon's own login",
  },
  agent: {
    group: "Agent",
    kind: "choice",
    label: "Agent",
    hint: "The CLI that does the work.",
    choices: accountAgents,
  },
  agentCommand: {
    group: "Agent",
    kind: "command",
    label: "Agent command",
    hint: "Starts the agent, if that is acp.",
  },
  model: { group: "Agent", kind: "text", label: "Model", hint: "Such as sonnet.", blank: own },
  effort: {
    group: "Agent",
    kind: "choice",
    label: "Effort",
    hint: "How hard the model thinks.",
    choices: efforts,
    blank: own,
  },
  planModel: {
    group: "Agent",
    kind: "text",
    label: "Planning model",
    hint: "For the plan alone.",
    blank: "same as the model",
  },
  planEffort: {
    group: "Agent",
    kind: "choice",
    label: "Planning effort",
    hint: "For the plan alone.",
    choices: efforts,
    blank: "same as the effort",
  },
  shell: {
    group: "Permissions",
    kind: "choice",
    label: "Shell",
    hint: "The project's tools, or any command.",
    choices: ["project", "any"],
  },
  allow: {
    group: "Permissions",
    kind: "list",
    label: "Allowed commands",
    hint: "Prefixes, such as docker compose.",
  },
  allowTools: { group: "Permissions", kind: "list", label: "Allowed tools", hint: "Such as mcp__jira__*." },
  deny: {
    group: "Permissions",
    kind: "table",
    label: "Denied commands",
    hint: "Each with a reason for the agent.",
    example: '[[deny]]\ncommand = "stryker run"\nreason = "it runs in CI"',
  },
  access: {
    group: "Permissions",
    kind: "table",
    label: "Outside paths",
    hint: "What else a step may read or write.",
    example: '[access]\nread = ["~/data"]',
  },
  holdout: {
    group: "Evidence",
    kind: "secret",
    label: "Held-out check",
    hint: "A second test command that no agent sees. Never shown again.",
  },
  baseline: { group: "Evidence", kind: "flag", label: "Baseline", hint: "Also tests the base commit." },
  mutation: {
    group: "Evidence",
    kind: "flag",
    label: "Mutation",
    hint: "Tries small changes to the new lines.",
  },
  review: {
    group: "Evidence",
    kind: "table",
    label: "Review",
    hint: "By a second conversation.",
    example: 'review = true\n# or: review = { model = "opus" }',
  },
  protect: {
    group: "Evidence",
    kind: "list",
    label: "Protected files",
    hint: "More globs of tests, for the audit.",
  },
  knownFailures: {
    group: "Evidence",
    kind: "list",
    label: "Known failures",
    hint: "Tests that fail on the base.",
  },
  report: {
    group: "Evidence",
    kind: "text",
    label: "Test report",
    hint: "A JUnit XML file that the tests write.",
  },
  commitHook: {
    group: "Evidence",
    kind: "flag",
    label: "Commit hook",
    hint: "Lets commit-msg judge the message.",
  },
};
