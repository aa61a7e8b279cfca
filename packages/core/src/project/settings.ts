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
  agent: "claude";
  model: string | null;
  effort: string | null;
  planModel: string | null;
  planEffort: string | null;
  shell: "project" | "any";
  allow: string[];
};
