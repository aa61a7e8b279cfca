import type { TurnResult } from "@shonin/core/agent/events";
import type { Agent, AgentIdentity, Environment, ResumeCommand, ResumePlace, Turn } from "../agent.ts";
import { agentProgram } from "../program.ts";
import type { Patience } from "../supervise.ts";
import { outsideStep } from "../variables.ts";
import { identifyCodex, unusable } from "./identity.ts";
import { type Install, installOf } from "./install.ts";
import { runTurn } from "./turn.ts";

/** OpenAI's Codex CLI, logged in as it would be in `loginEnv`. */
export function createCodex(loginEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const { locate, missing } = agentProgram(loginEnv, {
    name: "codex",
    variable: "SHONIN_CODEX_BIN",
    npmPackage: "@openai/codex",
  });

  async function findInstall(env: Environment): Promise<Install | null> {
    const program = await locate(env);
    return program === null ? null : installOf(program, loginEnv, env);
  }

  return {
    async identify(env: Environment): Promise<AgentIdentity> {
      const install = await findInstall(env);
      return install ? identifyCodex(install) : unusable(missing);
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const install = await findInstall(turn.env);
      const asked = await findInstall(outsideStep(loginEnv, turn.env));
      if (!install || !asked)
        return { conversationCostUsd: null, failure: { kind: "setup", message: missing } };
      return runTurn({ install, asked }, turn, patience);
    },
    settingsFiles: [".codex/config.toml", ".codex/hooks.json"],
    async resumeCommand(
      conversationId: string,
      env: Environment,
      place: ResumePlace,
    ): Promise<ResumeCommand | null> {
      const install = place.hasEditedSettings ? null : await findInstall(env);
      return install && { argv: [install.program, "resume", conversationId], env: install.env };
    },
  };
}
