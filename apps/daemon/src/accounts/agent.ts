import { accountKey } from "@shonin/core/accounts/key";
import { nameAccount } from "@shonin/core/accounts/wording";
import type { TurnResult } from "@shonin/core/agent/events";
import type { Settings } from "@shonin/core/project/settings";
import type { Agent } from "../agents/agent.ts";
import { outsideStep } from "../agents/variables.ts";
import type { Db } from "../database/database.ts";
import type { Runtime } from "../runtime.ts";
import { liftLimit, recordLimit, recordWindows } from "../store/account-usage.ts";
import { findAccount } from "../store/accounts.ts";
import { environmentOfAccount } from "./login.ts";

/** The agent under the account that the settings name. What its turns show of the account's limits is stored. */
export async function openAgent(runtime: Runtime, settings: Settings): Promise<Agent> {
  const { db, log } = runtime;
  const agent = await logIn(runtime, settings);
  return {
    ...agent,
    identify: (env) => agent.identify(outsideStep(runtime.env, env), settings),
    async takeTurn(turn) {
      const startedAt = new Date();
      const result = await agent.takeTurn(turn);
      // The turn is paid for, and the next one would learn the same again.
      await recordUsage(db, accountKey(settings), result, startedAt).catch((err: unknown) =>
        log.warn({ err }, "An account's limits could not be stored"),
      );
      return result;
    },
  };
}

async function logIn({ db, env, agents }: Runtime, settings: Settings): Promise<Agent> {
  if (!settings.account) return agents.open(settings.agent);
  const account = await findAccount(db, settings.account);
  const agent = agents.open(settings.agent, await environmentOfAccount(env, account));
  const name = nameAccount(account);
  return {
    ...agent,
    async identify(stepEnv) {
      const { login, problem, ...identity } = await agent.identify(stepEnv, settings);
      return {
        ...identity,
        login: `account ${name}: ${login}`,
        problem: problem && `Account ${name}: ${problem}`,
      };
    },
    async takeTurn(turn) {
      const result = await agent.takeTurn(turn);
      if (!("failure" in result) || result.failure.kind !== "setup") return result;
      return { ...result, failure: { kind: "setup", message: `Account ${name}: ${result.failure.message}` } };
    },
  };
}

async function recordUsage(db: Db, key: string, result: TurnResult, startedAt: Date): Promise<void> {
  if ("finalMessage" in result) await liftLimit(db, key, startedAt);
  // A refusal that states no reset is a burst. Like one model's limit, it holds only its own task.
  else if (
    result.failure.kind === "rate_limit" &&
    result.failure.until !== null &&
    !result.failure.isForOneModel
  )
    await recordLimit(db, key, new Date(result.failure.until));
  if (result.windows?.length) await recordWindows(db, key, result.windows);
}
