import { execa } from "execa";
import type { AgentIdentity, Login } from "../agent.ts";
import { type Install, keyVariable, loginAdvice } from "./install.ts";

type Answer = { isOk: boolean; text: string };

export async function identifyCodex(install: Install): Promise<AgentIdentity> {
  const [answer, login] = await Promise.all([ask(install, ["--version"]), describeLogin(install)]);
  const version = answer.isOk ? /^codex\S* (\d+\.\d+\.\d+\S*)/m.exec(answer.text)?.[1] : undefined;
  if (version !== undefined) return { name: "codex", version, lacks: ["cost"], ...login };
  const said = answer.text.slice(0, 500);
  return unusable(`\`${install.program} --version\` should print a version; got "${said}". Reinstall Codex.`);
}

export function unusable(problem: string): AgentIdentity {
  const login = "an unknown login";
  return { name: "codex", version: null, lacks: ["cost"], login, billing: "unknown", problem };
}

async function describeLogin(install: Install): Promise<Login> {
  const usable = (login: string, billing: Login["billing"]): Login => ({ login, billing, problem: null });
  const missing = (cause: string): Login => ({ login: "no login", billing: "unknown", problem: cause });
  const notLoggedIn = missing(`Codex is not logged in. ${loginAdvice(install)}`);
  const variable = keyVariable(install);
  if (variable) return install.env[variable] ? usable(`the API key in ${variable}`, "api") : notLoggedIn;
  if (install.config.provider) return usable(`the provider "${install.config.provider.name}"`, "unknown");

  // The answer shows part of the key, so a successful one is never passed on.
  const { isOk, text } = await ask(install, ["login", "status"]);
  if (/not logged in/i.test(text)) return notLoggedIn;
  if (!isOk) return missing(`\`codex login status\` failed: ${text.slice(-500)}`);
  if (/ChatGPT/.test(text)) return usable(`the ChatGPT subscription in ${install.home}`, "subscription");
  return /API key/.test(text)
    ? usable(`the API key in ${install.home}`, "api")
    : usable(`the login in ${install.home}`, "unknown");
}

/** From the root folder, so that no repository's settings are read. */
async function ask({ program, env }: Install, args: string[]): Promise<Answer> {
  const options = { env, extendEnv: false, cwd: "/", stdin: "ignore", timeout: 30_000 } as const;
  const { failed, all, shortMessage } = await execa(program, args, { ...options, all: true, reject: false });
  return { isOk: !failed, text: all || shortMessage || "" };
}
