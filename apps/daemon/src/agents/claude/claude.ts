import type { TurnResult } from "@shonin/core/agent/events";
import type { Agent, AgentIdentity, Environment, ResumeCommand, Turn } from "../agent.ts";
import { agentProgram } from "../program.ts";
import type { Patience } from "../supervise.ts";
import { agentEnvironment } from "./environment.ts";
import { createIdentifier, unusable } from "./identity.ts";
import { runTurn } from "./turn.ts";

/** Claude Code, logged in as it would be in the daemon's own environment. */
export function createClaude(daemonEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const { locate, missing } = agentProgram(daemonEnv, {
    name: "claude",
    variable: "SHONIN_CLAUDE_BIN",
    npmPackage: "@anthropic-ai/claude-code",
  });
  const identifyProgram = createIdentifier();

  return {
    async identify(env: Environment): Promise<AgentIdentity> {
      const program = await locate(env);
      return program ? identifyProgram(program, agentEnvironment(daemonEnv, env)) : unusable(missing);
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const program = await locate(turn.env);
      if (!program) return { conversationCostUsd: null, failure: { kind: "setup", message: missing } };
      return runTurn(program, { ...turn, env: agentEnvironment(daemonEnv, turn.env) }, patience);
    },
    async resumeCommand(conversationId: string, env: Environment): Promise<ResumeCommand | null> {
      const program = await locate(env);
      if (!program) return null;
      return { argv: [program, `--resume=${conversationId}`], env: agentEnvironment(daemonEnv, env) };
    },
  };
}
