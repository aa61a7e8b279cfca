import type { Lack } from "@shonin/core/api/task";
import type { Settings } from "@shonin/core/project/settings";
import { createAcp } from "./acp/acp.ts";
import { createGemini } from "./acp/gemini.ts";
import type { Agent } from "./agent.ts";
import { createClaude } from "./claude/claude.ts";
import { createCodex } from "./codex/codex.ts";

export type Agents = {
  /** `env` holds the login. By default it is the daemon's own environment. */
  open(name: Settings["agent"], env?: NodeJS.ProcessEnv): Agent;
};

const adapters: Record<Settings["agent"], (env: NodeJS.ProcessEnv) => Agent> = {
  claude: createClaude,
  codex: createCodex,
  gemini: createGemini,
  acp: createAcp,
};

/** What each is known to lack, for a server that cannot ask the program because only its workers have it. */
export const knownLacks: Record<Settings["agent"], Lack[]> = {
  claude: [],
  codex: ["cost"],
  gemini: ["cost", "guard"],
  acp: ["guard"],
};

export function createAgents(daemonEnv: NodeJS.ProcessEnv): Agents {
  // An adapter remembers what its CLI said of itself, so each login keeps its own.
  const opened = new Map<string, Agent>();
  return {
    open(name, env) {
      const key = JSON.stringify([name, env]);
      const agent = opened.get(key) ?? adapters[name](env ?? daemonEnv);
      opened.set(key, agent);
      return agent;
    },
  };
}
