import { inheritedVariables, toolchainVariables } from "@shonin/core/run/environment";
import type { Environment } from "./agent.ts";

/** What any agent needs of the daemon's environment to reach its provider. */
export const MACHINE =
  /^(HOME|USER|PATH|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/;

/** These decide whose login an agent finds, and who can read its requests. A task's `env` has no say in that. */
export const ROUTE = /^(HOME|(HTTPS?|ALL)_PROXY|NODE_EXTRA_CA_CERTS|NODE_TLS_\w+|SSL_CERT_(FILE|DIR))$/i;

/**
 * For asking an agent's CLI about itself, which happens outside any step, as the worker. Variables can make a program
 * load code, so it gets only the task's toolchain, and not even that where steps are another user.
 */
export function outsideStep(daemonEnv: NodeJS.ProcessEnv, stepEnv: Environment): Environment {
  return {
    ...inheritedVariables(daemonEnv),
    ...(!daemonEnv.SHONIN_STEP_HOME && toolchainVariables(stepEnv)),
  };
}

export function pick(env: NodeJS.ProcessEnv, isWanted: (name: string) => boolean): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && isWanted(entry[0]),
    ),
  );
}
