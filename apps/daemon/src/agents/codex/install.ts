import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { type CodexConfig, parseCodexConfig } from "@shonin/core/agent/codex-config";
import { shellWord } from "@shonin/core/text/shell-word";
import type { Environment } from "../agent.ts";
import { MACHINE, pick, ROUTE } from "../variables.ts";

/** A program, and the login that it runs with. `env` is its whole environment. */
export type Install = { program: string; home: string; config: CodexConfig; env: Environment };

const LOGIN = /^(OPENAI|CODEX)_/;
/** What a Codex that started the daemon says of its own session. */
const SESSION = /^CODEX_(SANDBOX|THREAD|SESSION|MANAGED|INTERNAL|PERMISSION|CI$)/;

/** The step's environment with the daemon's login. A key that a project sets for its tests is never billed. */
export async function installOf(
  program: string,
  loginEnv: NodeJS.ProcessEnv,
  stepEnv: Environment,
): Promise<Install> {
  const home = loginEnv.CODEX_HOME || join(loginEnv.HOME ?? homedir(), ".codex");
  const config = parseCodexConfig(await readFile(join(home, "config.toml"), "utf8").catch(() => ""));
  const named = [
    ...config.variables,
    "SHONIN_ACCOUNT",
    ...(loginEnv.SHONIN_ACCOUNT ? (loginEnv.SHONIN_ACCOUNT_VARIABLES?.split(",") ?? []) : []),
  ];
  const isLogin = (name: string): boolean => LOGIN.test(name) || named.includes(name);
  const accountKey = named.includes("OPENAI_API_KEY") && loginEnv.OPENAI_API_KEY;
  const env = {
    // Codex does not log in with OPENAI_API_KEY, though an account that holds one means it to.
    ...(accountKey && !config.provider && { CODEX_API_KEY: accountKey }),
    ...pick(loginEnv, (name) => MACHINE.test(name) || name === "TMPDIR"),
    ...pick(stepEnv, (name) => !isLogin(name) && !ROUTE.test(name)),
    ...pick(loginEnv, (name) => isLogin(name) && !SESSION.test(name)),
  };
  return { program, home, config, env };
}

/** The variable that holds the login, if one should. */
export function keyVariable({ config, env }: Install): string | null {
  if (config.provider) return config.provider.keyVariable;
  return env.CODEX_API_KEY ? "CODEX_API_KEY" : null;
}

export function loginAdvice(install: Install): string {
  const variable = keyVariable(install);
  const { home, env, config } = install;
  if (variable && env.SHONIN_ACCOUNT)
    return `Set it with \`shonin account set ${env.SHONIN_ACCOUNT} --variable ${variable}\`.`;
  if (variable)
    return `Set ${variable} to a working key in the daemon's environment, and restart the daemon.`;
  if (config.provider) return `Check the provider "${config.provider.name}" in ${home}/config.toml.`;
  const prefix = env.CODEX_HOME ? `CODEX_HOME=${shellWord(home)} ` : "";
  return `Run \`${prefix}codex login\`, or set CODEX_API_KEY.`;
}
