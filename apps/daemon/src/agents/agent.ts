import type { AgentEvent, TurnResult } from "@shonin/core/agent/events";
import type { Lack } from "@shonin/core/api/task";
import type { Settings } from "@shonin/core/project/settings";
import type { Limits } from "@shonin/core/run/result";
import type { Run } from "@shonin/host/run/types";

/** One agent CLI, as the steps see it. Failures are results; no method throws for what the CLI does. */
export type Agent = {
  /** Which version would run and which login it would bill. Costs nothing. */
  identify(env: Environment, settings?: Settings): Promise<AgentIdentity>;
  takeTurn(turn: Turn): Promise<TurnResult>;
  /** Opens a conversation in the CLI's own interactive mode. Null if the program is missing. */
  resumeCommand?(conversationId: string, env: Environment): Promise<ResumeCommand | null>;
};

export type Environment = Readonly<Record<string, string>>;

/** `env` is the whole environment, and holds the login's secrets. */
export type ResumeCommand = { argv: [string, ...string[]]; env: Environment };

export type AgentIdentity = {
  name: string;
  /** Null when the program cannot be run. */
  version: string | null;
  /** For a person, and free of secrets: "the API key in ANTHROPIC_API_KEY". */
  login: string;
  /** Under a subscription, dollars are an API equivalent that is not billed. */
  billing: "api" | "subscription" | "unknown";
  /** What this agent cannot do. The task shows each. */
  lacks?: Lack[];
  /** What stops this agent from working, with the fix. */
  problem: string | null;
};

export type Login = Pick<AgentIdentity, "login" | "billing" | "problem">;

export type Turn = {
  /** A `read` turn cannot change anything. */
  access: "read" | "write";
  prompt: string;
  /** PNGs that go with the prompt. */
  pictures: Buffer[];
  folder: string;
  /** The step's environment. The adapter adds its account's variables. */
  env: Environment;
  /** The id of a new conversation is only a proposal. */
  conversation: { id: string; isNew: boolean };
  /** For a CLI that chooses its own id. Call it as soon as that is known, so that a turn cut off can go on. */
  nameConversation: (id: string) => Promise<void>;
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
