import type { Settings } from "@shonin/core/project/settings";
import type { Agent } from "./agent.ts";
import { createClaude } from "./claude/claude.ts";

export type Agents = {
  /** `env` holds the login. By default it is the daemon's own environment. */
  open(name: Settings["agent"], env?: NodeJS.ProcessEnv): Agent;
};

const adapters: Record<Settings["agent"], (env: NodeJS.ProcessEnv) => Agent> = {
  claude: createClaude,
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
