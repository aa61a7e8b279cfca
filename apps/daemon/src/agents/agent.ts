import type { AgentEvent, TurnResult } from "@shonin/core/agent/events";
import type { Settings } from "@shonin/core/project/settings";
import type { Limits } from "@shonin/core/run/result";
import type { Run } from "@shonin/host/run/types";

/** One agent CLI, as the steps see it. Failures are results; no method throws for what the CLI does. */
export type Agent = {
  /** Which version would run and which login it would bill. Costs nothing. */
  identify(env: Readonly<Record<string, string>>): Promise<AgentIdentity>;
  takeTurn(turn: Turn): Promise<TurnResult>;
};

export type AgentIdentity = {
  name: string;
  /** Null when the program cannot be run. */
  version: string | null;
  /** For a person, and free of secrets: "the API key in ANTHROPIC_API_KEY". */
  login: string;
  /** Under a subscription, dollars are an API equivalent that is not billed. */
  billing: "api" | "subscription" | "unknown";
  /** What stops this agent from working, with the fix. */
  problem: string | null;
};

export type Turn = {
  /** A `read` turn cannot change anything. */
  access: "read" | "write";
  prompt: string;
  /** PNGs that go with the prompt. */
  pictures: Buffer[];
  folder: string;
  /** The step's environment. The adapter adds its account's variables. */
  env: Readonly<Record<string, string>>;
  conversation: { id: string; isNew: boolean };
  model: string | null;
  effort: string | null;
  /** What is left to spend. */
  budgetUsd: number;
  /** For what the agent may run, and how long one of its commands may take. */
  settings: Settings;
  limits: Limits;
  run: Run;
  signal: AbortSignal;
  /** Awaited, so a slow store slows the agent down in place of filling memory. */
  emit: (event: AgentEvent) => Promise<void>;
};
