import { basename } from "node:path";
import type { TurnResult } from "@shonin/core/agent/events";
import { quote } from "@shonin/core/guard/denial";
import { prefixesIn } from "@shonin/core/guard/parse";
import type { Agent, AgentIdentity, Turn } from "../agent.ts";
import { type Launch, listedVariables, type Patience, withAccount } from "./launch.ts";
import { runTurn, type Traits } from "./turn.ts";

const NO_COMMAND =
  '`agent = "acp"` needs `agentCommand`, such as "opencode acp"; got none. Set it, or choose another `agent`.';

/** Whichever agent `agentCommand` starts. */
export function createAcp(daemonEnv: NodeJS.ProcessEnv, patience: Patience = {}): Agent {
  const variables = listedVariables(daemonEnv).join(", ");
  // The command may come from a repository, so it runs only inside a turn, and is known only from earlier ones.
  const seen = new Map<string, Traits>();

  return {
    async identify(_env, settings): Promise<AgentIdentity> {
      const traits = seen.get(settings?.agentCommand || "");
      return {
        name: "acp",
        version: settings?.agentCommand ? (traits?.version ?? "unknown") : null,
        login: variables ? `the login in ${variables}` : "the agent's own login",
        billing: "unknown",
        lacks: [
          ...(traits?.reportsCost ? [] : ["cost" as const]),
          "guard",
          ...(traits?.takesPictures === false ? ["pictures" as const] : []),
        ],
        problem: settings?.agentCommand ? null : NO_COMMAND,
      };
    },
    async takeTurn(turn: Turn): Promise<TurnResult> {
      const command = turn.settings.agentCommand;
      if (!command) return { conversationCostUsd: null, failure: { kind: "setup", message: NO_COMMAND } };
      const launch: Launch = {
        title: quote(command),
        name: basename(prefixesIn(command)[0]?.[0] ?? command),
        argv: ["/bin/sh", "-c", command],
        env: withAccount(daemonEnv, turn.env),
        hasModel: false,
        marksResponses: false,
        loginAdvice: variables
          ? `Correct ${variables} in the account's environment.`
          : "Log in with the agent's own CLI, or list its key's variable in SHONIN_ACCOUNT_VARIABLES.",
      };
      const traits = seen.get(command) ?? {};
      seen.set(command, traits);
      return runTurn(launch, turn, patience, traits);
    },
  };
}
