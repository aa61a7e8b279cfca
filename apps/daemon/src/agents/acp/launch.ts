import type { Environment } from "../agent.ts";
import type { Patience as Supervision } from "../supervise.ts";
import { MACHINE, pick, ROUTE } from "../variables.ts";

/** How one ACP agent is started for a turn, and spoken of. */
export type Launch = {
  /** For a person: "Gemini CLI". */
  title: string;
  /** What a `pkill` would call it. */
  name: string;
  argv: [string, ...string[]];
  env: Environment;
  /** The model is in `argv`, so the session need not offer a choice. */
  hasModel: boolean;
  /** It reports its usage after each response of the model, and only then. */
  marksResponses: boolean;
  loginAdvice: string;
};

export type Patience = Supervision & {
  /** How long the agent may take to open its session. */
  startMs?: number;
};

/** The step's environment with the account's variables. A key that a project sets for its tests is never billed. */
export function withAccount(
  daemonEnv: NodeJS.ProcessEnv,
  stepEnv: Environment,
  isOwn: (name: string) => boolean = () => false,
): Environment {
  const listed = listedVariables(daemonEnv);
  const isAccount = (name: string): boolean => isOwn(name) || listed.includes(name);
  return {
    ...pick(daemonEnv, (name) => MACHINE.test(name)),
    ...pick(stepEnv, (name) => !isAccount(name) && !ROUTE.test(name)),
    ...pick(daemonEnv, isAccount),
  };
}

export function listedVariables(daemonEnv: NodeJS.ProcessEnv): string[] {
  return (daemonEnv.SHONIN_ACCOUNT_VARIABLES ?? "").split(/[\s,]+/).filter((name) => daemonEnv[name]);
}
