import type { TurnResult } from "@shonin/core/agent/events";
import type { Agent, AgentIdentity, Environment, ResumeCommand, Turn } from "../agent.ts";
import { findProgram } from "../program.ts";
import type { Patience } from "../supervise.ts";
import { identifyCodex, unusable } from "./identity.ts";
import { type Install, installOf } from "./install.ts";
import { runTurn } from "./turn.ts";

/** OpenAI's Codex CLI, logged in as it would be in `loginEnv`. */
export function createCodex(loginEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const name = loginEnv.SHONIN_CODEX_BIN || "codex";
  const missing = loginEnv.SHONIN_CODEX_BIN
    ? `SHONIN_CODEX_BIN must name a program that can be run; got "${name}". Correct it and restart the daemon.`
    : "`codex` is not on PATH. Install it with `npm install -g @openai/codex`, or set SHONIN_CODEX_BIN.";

  async function locate(env: Environment): Promise<Install | null> {
    const program = await findProgram(name, [env.PATH, loginEnv.PATH]);
    return program === null ? null : installOf(program, loginEnv, env);
  }

  return {
    async identify(env: Environment): Promise<AgentIdentity> {
      const install = await locate(env);
      return install ? identifyCodex(install) : unusable(missing);
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const install = await locate(turn.env);
      if (!install) return { conversationCostUsd: null, failure: { kind: "setup", message: missing } };
      return runTurn(install, turn, patience);
    },
    async resumeCommand(conversationId: string, env: Environment): Promise<ResumeCommand | null> {
      const install = await locate(env);
      return install && { argv: [install.program, "resume", conversationId], env: install.env };
    },
  };
}
