import type { TurnResult } from "@shonin/core/agent/events";
import type { Agent, AgentIdentity, Environment, ResumeCommand, ResumePlace, Turn } from "../agent.ts";
import { agentProgram } from "../program.ts";
import type { Patience } from "../supervise.ts";
import { findInConversation } from "./conversation-file.ts";
import { agentEnvironment, configFolder, withSavedSwitches } from "./environment.ts";
import { createIdentifier, unusable } from "./identity.ts";
import { attachArguments } from "./permissions.ts";
import { REPOSITORY_SETTINGS } from "./settings-files.ts";
import { runTurn } from "./turn.ts";

/** Claude Code, logged in as it would be in the daemon's own environment. */
export function createClaude(daemonEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const { locate, missing } = agentProgram(daemonEnv, {
    name: "claude",
    variable: "SHONIN_CLAUDE_BIN",
    npmPackage: "@anthropic-ai/claude-code",
  });
  const identifyProgram = createIdentifier();
  const withLogin = async (env: Environment): Promise<Environment> =>
    agentEnvironment(await withSavedSwitches(daemonEnv), env);
  // Settings and conversations are in the home of whoever runs the CLI.
  const home = daemonEnv.SHONIN_STEP_HOME && { HOME: daemonEnv.SHONIN_STEP_HOME };

  return {
    async identify(env: Environment): Promise<AgentIdentity> {
      const program = await locate(env);
      return program ? identifyProgram(program, await withLogin(env)) : unusable(missing);
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const program = await locate(turn.env);
      if (!program) return { conversationCostUsd: null, failure: { kind: "setup", message: missing } };
      return runTurn(program, { ...turn, env: { ...(await withLogin(turn.env)), ...home } }, patience);
    },
    canInvestigate: true,
    findInConversation: async (id, marks, env) =>
      findInConversation(configFolder({ ...(await withLogin(env)), ...home }), id, marks),
    settingsFiles: [...REPOSITORY_SETTINGS, ".mcp.json"],
    async resumeCommand(
      conversationId: string,
      stepEnv: Environment,
      place: ResumePlace,
    ): Promise<ResumeCommand | null> {
      const program = await locate(stepEnv);
      if (!program) return null;
      const env = await withLogin(stepEnv);
      return { argv: [program, `--resume=${conversationId}`, ...(await attachArguments(place, env))], env };
    },
  };
}
