import { stringify } from "smol-toml";
import { defaultSettings, type Settings, type SettingsPatch } from "./settings.ts";

type Entry<Key extends keyof Settings> = { note: string; example?: NonNullable<Settings[Key]> };

/** An entry with no example shows its default. */
const entries: { [Key in keyof Settings]: Entry<Key> } = {
  test: { note: "Runs the tests. With false, tasks are only self-checked.", example: "npm test" },
  setup: { note: "Installs dependencies in a fresh clone, or false.", example: "npm ci" },
  build: { note: "Runs before each test run.", example: "npm run build" },
  checks: {
    note: "Run once the tests pass, and a failure goes back to the agent. False turns one off.",
    example: { lint: "npm run lint" },
  },
  mutation: {
    note: "Whether small changes to the new lines are tried against the tests, after the verdict.",
  },
  review: {
    note: 'Whether a second conversation reviews the change. A table chooses whose: { model = "opus" }.',
  },
  copy: {
    note: "Untracked files to copy into a task's folders. They are never committed.",
    example: [".env"],
  },
  env: {
    note: "Variables for every step. This file is committed: keep secrets out.",
    example: { TZ: "UTC" },
  },
  services: {
    note: "Servers that the tests need. Each gets a free $PORT; here the tests find it in $CACHE_PORT.",
    example: { cache: { command: "redis-server --port $PORT" } },
  },
  testConcurrency: { note: "Test runs of this project at once on a machine. Each gets $SHONIN_SLOT." },
  memory: { note: "Memory cap for each step." },
  testTimeout: { note: "Time limit for a test run." },
  agentTimeout: { note: "Time limit for an agent step." },
  maxAttempts: { note: "Implement-and-test rounds before a task parks as stalled." },
  budgetUsd: { note: "Ceiling in US dollars for a task, over all its steps." },
  budgetTokens: { note: "Ceiling in tokens, for an agent that reports no dollars." },
  agent: { note: "The agent CLI that does the work." },
  agentCommand: {
    note: 'With agent = "acp", starts an Agent Client Protocol agent.',
    example: "opencode acp",
  },
  account: { note: "The id or label of the account that is billed.", example: "work" },
  model: { note: "The model, in place of the agent CLI's own choice.", example: "sonnet" },
  effort: { note: "The effort: low, medium, high, xhigh or max.", example: "medium" },
  planModel: { note: "Another model for planning.", example: "opus" },
  planEffort: { note: "Another effort for planning.", example: "high" },
  shell: { note: 'What the agent may run: "project" (file commands, git and the toolchain) or "any".' },
  allow: { note: "More command prefixes that the agent may run.", example: ["docker compose"] },
  allowTools: { note: "Tools that the agent's CLI would ask about.", example: ["mcp__jira__*"] },
  deny: {
    note: "Commands that the agent may not run, each with the reason that it is given.",
    example: [{ command: "stryker run", reason: "mutation tests run in CI" }],
  },
  access: {
    note: "More paths outside its folder that a step may use.",
    example: { read: ["~/.aws"], write: ["~/data"] },
  },
  protect: { note: "More globs of tests and runner configuration, for the audit.", example: ["checks/**"] },
  knownFailures: {
    note: "Tests that fail on the base and need not pass, by the names that shonin shows.",
    example: ["dates > parses a leap day"],
  },
  report: { note: "A JUnit XML file that the test command writes.", example: "junit.xml" },
  baseline: { note: "Whether the tests also run on the base commit, while the plan is written." },
  commitHook: { note: "Whether the repository's commit-msg hook judges the agent's message." },
  preview: {
    note: "A server on $PORT, to screenshot once the tests pass. With gate, layout findings wait for a person.",
    example: { command: "npm start", paths: ["/"], gate: false },
  },
};

const header = "# Settings for shonin. Tasks read this file from their base commit, so commit each change.";

/** The text of a new shonin.toml: what was detected is set, and every other key is a commented example. */
export function settingsTemplate(detected: SettingsPatch): string {
  const blocks = (Object.keys(entries) as (keyof Settings)[]).map((key) => {
    const { note, example = defaultSettings[key] } = entries[key];
    const value = detected[key] ?? null;
    const isSet = value !== null && !(typeof value === "object" && Object.keys(value).length === 0);
    return `# ${note}\n${isSet ? "" : "# "}${key} = ${formatValue(isSet ? value : example)}`;
  });
  return `${[header, ...blocks].join("\n\n")}\n`;
}

/** Tables are written inline, since an `[env]` header would take in every key below it. */
function formatValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const pairs = Object.entries(value).map(([key, each]) => `${formatKey(key)} = ${formatValue(each)}`);
    return `{ ${pairs.join(", ")} }`;
  }
  return stringify({ value }).trim().slice("value = ".length);
}

function formatKey(key: string): string {
  return /^[\w-]+$/.test(key) ? key : formatValue(key);
}
