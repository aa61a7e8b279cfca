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
  /** Whether it uses a turn's `investigate`. */
  canInvestigate?: boolean;
  /** Those of `marks` that a conversation holds. Null if that cannot be told. */
  findInConversation?(id: string, marks: string[], env: Environment): Promise<string[] | null>;
  /** The files of a repository that can make the CLI run commands, or use another login. */
  settingsFiles?: string[];
  /** Opens a conversation in the CLI's own interactive mode. Null if that cannot be done, or not safely. */
  resumeCommand?(conversationId: string, env: Environment, place: ResumePlace): Promise<ResumeCommand | null>;
};

export type Environment = Readonly<Record<string, string>>;

/** `env` is the whole environment, and holds the login's secrets. */
export type ResumeCommand = { argv: [string, ...string[]]; env: Environment };

/** `hasEditedSettings`: one of the `settingsFiles` there is not as a person left it. */
export type ResumePlace = { folder: string; hasEditedSettings: boolean };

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

/** What people say while a turn runs. An agent that cannot be steered leaves it alone. */
export type Steering = {
  /** Calls back with each message, until the returned function is called. */
  subscribe(send: (id: number, text: string) => void): () => void;
  markRead(ids: number[]): Promise<void>;
};

export type Turn = {
  /** A `read` turn cannot change anything. */
  access: "read" | "write";
  prompt: string;
  /** They go with the prompt. */
  pictures: Buffer[];
  folder: string;
  /** More folders that it may read. */
  readable: string[];
  /** For a `read` turn: runs a command somewhere that keeps nothing. */
  investigate?: (command: string) => Promise<{ output: string; exitCode: number }>;
  steering?: Steering;
  /** Files as a person left them, by path. The folder's copies may be the agent's own work. */
  readApproved: (paths: string[]) => Promise<Record<string, string>>;
  /** The step's environment. The adapter adds its account's variables. */
  env: Environment;
  /** The id of a new conversation is only a proposal. A fork is a copy of another, up to one of its points. */
  conversation: { id: string; isNew: boolean; forkOf?: { id: string; point: string } };
  /** For a CLI that chooses its own id. Call it as soon as that is known, so that a turn cut off can go on. */
  nameConversation: (id: string) => Promise<void>;
  model: string | null;
  effort: string | null;
  /** What is left to spend. */
  budgetUsd: number;
  /** For an agent that reports no dollars: what the conversation has used, and what is left to use. */
  tokens: { inConversation: number; left: number };
  /** For what the agent may run, and how long one of its commands may take. */
  settings: Settings;
  limits: Limits;
  run: Run;
  signal: AbortSignal;
  /** Awaited, so a slow store slows the agent down in place of filling memory. */
  emit: (event: AgentEvent) => Promise<void>;
};
