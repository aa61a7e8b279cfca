import { stat } from "node:fs/promises";
import { join } from "node:path";
import { compareVersions } from "@shonin/core/agent/probed";
import { parseJson } from "@shonin/core/text/json";
import { execa } from "execa";
import { z } from "zod";
import type { AgentIdentity, Environment, Login } from "../agent.ts";
import { configFolder, credentialVariable, loginAdvice } from "./environment.ts";

type Identifier = (program: string, env: Environment) => Promise<AgentIdentity>;

const authStatus = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string().nullish(),
  apiProvider: z.string().nullish(),
  apiKeySource: z.string().nullish(),
  email: z.string().nullish(),
  subscriptionType: z.string().nullish(),
});

const UNKNOWN_LOGIN: Login = { login: "an unknown login", billing: "unknown", problem: null };

/** Before it, `auth status` can spend the refresh token. Before 2.1.277, a resumed conversation's cost restarts at 0. */
const OLDEST_VERSION = "2.1.301";

/** macOS keeps the login in its keychain, where no file shows a change. */
const CACHE_MS = 5 * 60_000;

/** Asks the CLI again only when its binary or its login's files have changed. */
export function createIdentifier(): Identifier {
  const cache = new Map<string, { stamp: string; expires: number; identity: Promise<AgentIdentity> }>();
  return async (program, env) => {
    const key = `${program}\0${configFolder(env)}`;
    const loginFiles = [".credentials.json", "settings.json"].map((file) => join(configFolder(env), file));
    const stamp = (await Promise.all([program, ...loginFiles].map(stampOf))).join();
    const cached = cache.get(key);
    if (cached?.stamp === stamp && Date.now() < cached.expires) return cached.identity;

    const identity = identify(program, env);
    cache.set(key, { stamp, expires: Date.now() + CACHE_MS, identity });
    if ((await identity).problem !== null) cache.delete(key);
    return identity;
  };
}

export function unusable(problem: string): AgentIdentity {
  return { name: "claude", version: null, ...UNKNOWN_LOGIN, problem };
}

async function identify(program: string, env: Environment): Promise<AgentIdentity> {
  // From the root folder, so that no repository's settings are read.
  const ask = execa({ env, extendEnv: false, cwd: "/", stdin: "ignore", reject: false, timeout: 30_000 });
  const versionRun = await ask(program, ["--version"]);
  const version = versionRun.failed ? undefined : /\d+\.\d+\.\d+\S*/.exec(versionRun.stdout)?.[0];
  if (version === undefined) {
    const said = (versionRun.stderr || versionRun.shortMessage || versionRun.stdout).slice(0, 500);
    return unusable(`\`${program} --version\` should print a version; got "${said}". Reinstall Claude Code.`);
  }
  // Another program that speaks the same protocol has version numbers of its own.
  if (versionRun.stdout.includes("Claude Code") && compareVersions(version, OLDEST_VERSION) < 0) {
    const cause = `Claude Code must be ${OLDEST_VERSION} or later, since older ones can sign you out or miscount the cost; got ${version}.`;
    const fix = "Run `claude update`, or `npm install -g @anthropic-ai/claude-code@latest`.";
    return { ...unusable(`${cause} ${fix}`), version };
  }
  const statusRun = await ask(program, ["auth", "status"]);
  const status = authStatus.safeParse(parseJson(statusRun.stdout));
  return { name: "claude", version, ...(status.success ? describeLogin(status.data, env) : UNKNOWN_LOGIN) };
}

function describeLogin(status: z.infer<typeof authStatus>, env: Environment): Login {
  const usable = (login: string, billing: Login["billing"]): Login => ({ login, billing, problem: null });
  const variable = credentialVariable(env);
  if (!status.loggedIn)
    return {
      login: "no login",
      billing: "unknown",
      problem: `Claude Code is not logged in. ${loginAdvice(env)}`,
    };
  if (status.apiProvider && status.apiProvider !== "firstParty")
    return usable(`the ${status.apiProvider} account`, "api");
  // The CLI reports a gateway's bearer token as `oauth_token`, just as it does a subscription's.
  if (variable === "ANTHROPIC_AUTH_TOKEN") return usable(`the token in ${variable}`, "api");
  if (status.apiKeySource === "ANTHROPIC_API_KEY") return usable("the API key in ANTHROPIC_API_KEY", "api");
  if (status.apiKeySource) return usable(`the API key from ${status.apiKeySource}`, "api");
  if (variable === "CLAUDE_CODE_OAUTH_TOKEN")
    return usable(`the subscription token in ${variable}`, "subscription");
  if (status.authMethod !== "claude.ai") return usable(`the login in ${configFolder(env)}`, "unknown");
  const plan = ["the Claude", status.subscriptionType, "subscription"].filter(Boolean).join(" ");
  return usable(
    status.email ? `${plan} of ${status.email}` : `${plan} in ${configFolder(env)}`,
    "subscription",
  );
}

async function stampOf(path: string): Promise<string> {
  const file = await stat(path).catch(() => null);
  return file ? `${file.ino}:${file.size}:${file.mtimeMs}` : "none";
}
