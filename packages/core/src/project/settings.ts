/** A task's settings, with every default filled in. */
export type Settings = {
  test: string | false;
  setup: string | false;
  build: string | false;
  /** By name. `false` turns off one, or all. */
  checks: Record<string, string | false> | false;
  mutation: boolean;
  review: boolean | Reviewer;
  copy: string[];
  env: Record<string, string>;
  services: Record<string, Service>;
  testConcurrency: number;
  memory: string;
  testTimeout: string;
  agentTimeout: string;
  maxAttempts: number;
  budgetUsd: number;
  budgetTokens: number;
  agent: "claude" | "codex" | "gemini" | "acp";
  agentCommand: string | false;
  /** An id, once it is a task's. Null is the default account. */
  account: string | null;
  model: string | null;
  effort: string | null;
  planModel: string | null;
  planEffort: string | null;
  shell: "project" | "any";
  allow: string[];
  allowTools: string[];
  deny: DenyRule[];
  access: Access;
  protect: string[];
  knownFailures: string[];
  report: string | null;
  baseline: boolean;
  commitHook: boolean;
  preview: PreviewSetting | false;
};

/** `ready` is a shell command that exits 0 once the service can be used. Default: it accepts a connection. */
export type Service = { command: string; ready?: string };

export type Reviewer = Partial<{ agent: Settings["agent"]; account: string; model: string; effort: string }>;

export type PreviewSetting = { command: string; paths?: string[]; viewports?: string[]; gate?: boolean };

/** Paths outside a step's folder. Each is absolute, or starts with `~/`. */
export type Access = { read?: string[]; write?: string[] };

export type DenyRule = { command: string; reason: string };

/** What one source says: a task's options, a project's record, shonin.toml or detection. */
export type SettingsPatch = Partial<Settings>;

/** What only a project's record may hold. None of it is copied to a task, where an agent could read it. */
export type ProjectOnly = { concurrency: number; holdout: string | false; separateApprover: boolean };

export type ProjectSettings = SettingsPatch & Partial<ProjectOnly>;

export const projectOnlyKeys: (keyof ProjectOnly)[] = ["concurrency", "holdout", "separateApprover"];

export const defaultSettings: Settings = {
  test: false,
  setup: false,
  build: false,
  checks: {},
  mutation: true,
  review: false,
  copy: [],
  env: {},
  services: {},
  testConcurrency: 1,
  memory: "3G",
  testTimeout: "10m",
  agentTimeout: "60m",
  maxAttempts: 10,
  budgetUsd: 10,
  budgetTokens: 5_000_000,
  agent: "claude",
  agentCommand: false,
  account: null,
  model: null,
  effort: null,
  planModel: null,
  planEffort: null,
  shell: "project",
  allow: [],
  allowTools: [],
  deny: [],
  access: {},
  protect: [],
  knownFailures: [],
  report: null,
  baseline: true,
  commitHook: true,
  preview: false,
};
