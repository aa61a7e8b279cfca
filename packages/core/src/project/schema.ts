import { z } from "zod";
import { efforts } from "./effort.ts";
import {
  access,
  accountName,
  checks,
  choice,
  command,
  commandPrefixes,
  count,
  denyRules,
  dollars,
  duration,
  environment,
  flag,
  modelName,
  preview,
  repositoryPath,
  repositoryPaths,
  review,
  services,
  size,
  testNames,
  toolNames,
} from "./fields.ts";
import type { ProjectOnly, ProjectSettings, Settings } from "./settings.ts";
import { unknownKeyMessage } from "./unknown-key.ts";

const shape = {
  test: command("test", "npm test").describe(
    "Shell command that runs the tests. `false` declares that there is none, which makes tasks self-checked.",
  ),
  setup: command("setup", "npm ci").describe("Shell command that installs dependencies, or `false`."),
  build: command("build", "npm run build").describe("Shell command run before each test run, or `false`."),
  checks: checks("checks").describe(
    "Shell commands by name, such as `lint`, that run once the tests pass. `false` turns one off.",
  ),
  mutation: flag("mutation").describe("Whether small changes to the new lines are tried against the tests."),
  review: review("review").describe(
    "Whether a second conversation reviews the change, and with which agent or model.",
  ),
  copy: repositoryPaths("copy", ".env").describe(
    "Untracked files, such as `.env`, to copy from a local repository into a task's folders. Never committed.",
  ),
  env: environment("env").describe("Variables for every step."),
  services: services("services").describe(
    "Servers, such as a database, to start for each turn and test run. Each gets a free `$PORT`, and the run gets that as `$NAME_PORT`.",
  ),
  testConcurrency: count("testConcurrency").describe("Test runs of this project at once on a machine."),
  memory: size("memory").describe("Memory cap for each step, such as `3G`."),
  testTimeout: duration("testTimeout").describe("Time limit for a test run, such as `10m`."),
  agentTimeout: duration("agentTimeout").describe("Time limit for an agent step, such as `60m`."),
  maxAttempts: count("maxAttempts").describe("Implement-and-test rounds before a task parks as stalled."),
  budgetUsd: dollars("budgetUsd").describe("Ceiling in US dollars for a task, over all its steps."),
  budgetTokens: count("budgetTokens").describe("Ceiling in tokens, for an agent that reports no dollars."),
  agent: choice("agent", ["claude", "codex", "gemini", "acp"]).describe("The agent CLI that does the work."),
  agentCommand: command("agentCommand", "opencode acp").describe(
    "Shell command that starts an Agent Client Protocol agent, when `agent` is `acp`.",
  ),
  account: accountName("account")
    .nullable()
    .describe("The id or label of the account that is billed. Null is the daemon's own login."),
  model: modelName("model").nullable().describe("The agent's model. Null leaves it to the agent CLI."),
  effort: choice("effort", efforts)
    .nullable()
    .describe("The agent's effort. Null leaves it to the agent CLI."),
  planModel: modelName("planModel").nullable().describe("The model for planning. Null means `model`."),
  planEffort: choice("planEffort", efforts)
    .nullable()
    .describe("The effort for planning. Null means `effort`."),
  shell: choice("shell", ["project", "any"]).describe(
    "What the agent may run: `project` (reading, file commands, git, the project's toolchain and `allow`) or `any`.",
  ),
  allow: commandPrefixes("allow").describe("More command prefixes that the agent may run."),
  allowTools: toolNames("allowTools").describe(
    "Tools that the agent's CLI would ask about, such as `mcp__jira__get_issue` or `mcp__jira__*`.",
  ),
  deny: denyRules("deny").describe(
    "Command prefixes that the agent may not run, each with the reason that it is given.",
  ),
  access: access("access").describe("More paths outside its folder that a step may read or write."),
  protect: repositoryPaths("protect", "checks/**").describe("More globs of tests and runner configuration."),
  knownFailures: testNames("knownFailures").describe(
    "Names of tests that fail on the base and need not pass.",
  ),
  report: repositoryPath("report", "junit.xml").nullable().describe("A JUnit XML file that `test` writes."),
  baseline: flag("baseline").describe("Whether the tests also run on the base commit."),
  commitHook: flag("commitHook").describe("Whether the repository's commit-msg hook judges the message."),
  preview: preview("preview").describe(
    "A server to screenshot once the tests pass. Its command gets `$PORT`.",
  ),
} satisfies { [Key in keyof Settings]: z.ZodType<Settings[Key]> };

const projectOnlyShape = {
  concurrency: count("concurrency").describe("Steps of this project at once, over all workers."),
  holdout: command("holdout", "node /srv/holdout/check.js").describe(
    "A second test command, whose text and output no agent sees.",
  ),
  separateApprover: flag("separateApprover").describe(
    "Whether a task must be approved and accepted by someone other than its submitter.",
  ),
} satisfies { [Key in keyof ProjectOnly]: z.ZodType<ProjectOnly[Key]> };

const wording: z.core.$ZodObjectParams = {
  error: (issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.slice(0, 5).map(unknownKeyMessage).join("\n")
      : 'settings must be an object such as { "test": "npm test" }',
};

// The annotations keep `effort` a plain string, so that a `Settings` value fits wherever these are used.
export const settingsPatchSchema: z.ZodType<Partial<Settings>, Partial<Settings>> = z
  .strictObject(shape, wording)
  .partial();

export const projectSettingsSchema: z.ZodType<ProjectSettings, ProjectSettings> = z
  .strictObject({ ...shape, ...projectOnlyShape }, wording)
  .partial();

/** Resolved settings. Not strict, so that a client can read a task from a newer daemon. */
export const settingsSchema: z.ZodType<Settings, Settings> = z.object(shape);
