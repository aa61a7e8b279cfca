/** A task's settings, with every default filled in. */
export type Settings = {
  test: string | false;
  setup: string | false;
  build: string | false;
  copy: string[];
  env: Record<string, string>;
  testConcurrency: number;
  memory: string;
  testTimeout: string;
  agentTimeout: string;
  maxAttempts: number;
  budgetUsd: number;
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
  deny: DenyRule[];
  protect: string[];
  report: string | null;
  baseline: boolean;
  preview: PreviewSetting | false;
};

export type PreviewSetting = { command: string; paths?: string[]; viewports?: string[]; gate?: boolean };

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
  copy: [],
  env: {},
  testConcurrency: 1,
  memory: "3G",
  testTimeout: "10m",
  agentTimeout: "60m",
  maxAttempts: 10,
  budgetUsd: 10,
  agent: "claude",
  agentCommand: false,
  account: null,
  model: null,
  effort: null,
  planModel: null,
  planEffort: null,
  shell: "project",
  allow: [],
  deny: [],
  protect: [],
  report: null,
  baseline: true,
  preview: false,
};
