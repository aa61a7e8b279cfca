import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseJson } from "@shonin/core/text/json";
import { shellWord } from "@shonin/core/text/shell-word";
import { z } from "zod";
import type { Environment } from "../agent.ts";
import { MACHINE, pick, ROUTE } from "../variables.ts";

// These are allowlists. A CLI that starts the daemon passes on CLAUDECODE, its session, its entry point
// and many more, and each version adds some.
const ACCOUNT =
  /^(ANTHROPIC_.*|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_(REFRESH_)?TOKEN|OAUTH_SCOPES|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|SKIP_\w+_AUTH|CLIENT_(CERT|KEY|KEY_PASSPHRASE)))$/;
const TUNING =
  /^(CLAUDE_CODE_((DISABLE|ENABLE|MAX)_\w+|API_KEY_HELPER_TTL_MS|CERT_STORE|EFFORT_LEVEL|EXTRA_BODY|PROXY_\w+|SHELL|SUBAGENT_MODEL|TMPDIR)|DISABLE_(AUTOUPDATER|UPDATES|COST_WARNINGS|(AUTO_)?COMPACT|INTERLEAVED_THINKING|PROMPT_CACHING\w*|\w+_COMMAND)|API_TIMEOUT_MS|CLAUDE_STREAM_IDLE_TIMEOUT_MS|MAX_THINKING_TOKENS|MAX_MCP_OUTPUT_TOKENS|MCP_(TOOL_)?TIMEOUT|ENABLE_TOOL_SEARCH|USE_BUILTIN_RIPGREP)$/;
/** What the person lets the CLI send, and to whom. A project cannot change it. */
const PRIVACY =
  /^(CLAUDE_CODE_(DISABLE_(NONESSENTIAL_TRAFFIC|FEEDBACK_SURVEY)|ENABLE_TELEMETRY|ENHANCED_TELEMETRY_BETA|OTEL_\w+|ATTRIBUTION_HEADER)|DISABLE_(TELEMETRY|ERROR_REPORTING|GROWTHBOOK|NON_ESSENTIAL_MODEL_CALLS)|DO_NOT_TRACK|ENABLE_CLAUDEAI_MCP_SERVERS)$/;

const userSettings = z.object({ env: z.record(z.string(), z.coerce.string()) });

/** A cloud's credentials open far more than a model, so they go along only when the model is served there. So with a collector's. */
const SWITCHED: [isChosen: RegExp, variables: RegExp][] = [
  [/^CLAUDE_CODE_USE_(BEDROCK|MANTLE|ANTHROPIC_AWS)$/, /^AWS_/],
  [/^CLAUDE_CODE_USE_VERTEX$/, /^(GOOGLE_|GCLOUD_|CLOUDSDK_|CLOUD_ML_REGION$|VERTEX_REGION_)/],
  [/^CLAUDE_CODE_USE_FOUNDRY$/, /^AZURE_/],
  [/^CLAUDE_CODE_ENABLE_TELEMETRY$/, /^OTEL_/],
];

/** The CLI's set-up wizard saves its choice of cloud in settings.json, where it beats the environment. */
export async function withSavedSwitches(daemonEnv: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const text = await readFile(join(configFolder(daemonEnv), "settings.json"), "utf8").catch(() => "");
  const saved = userSettings.safeParse(parseJson(text)).data?.env ?? {};
  return { ...daemonEnv, ...pick(saved, (name) => SWITCHED.some(([isChosen]) => isChosen.test(name))) };
}

/** The step's environment with the daemon's account. A key that a project sets for its tests is never billed. */
export function agentEnvironment(daemonEnv: NodeJS.ProcessEnv, stepEnv: Environment): Environment {
  const switches = Object.keys(daemonEnv).filter((name) => /^(1|true|yes|on)$/i.test(daemonEnv[name] ?? ""));
  const chosen = SWITCHED.filter(([choice]) => switches.some((name) => choice.test(name)));
  const { SHONIN_ACCOUNT: account, SHONIN_ACCOUNT_VARIABLES: listed = "" } = daemonEnv;
  const named = account ? ["SHONIN_ACCOUNT", ...listed.split(",")] : [];
  const isChosen = (name: string): boolean => chosen.some(([, variables]) => variables.test(name));
  const isAccounts = (name: string): boolean =>
    /^(ANTHROPIC_|CLAUDE)/.test(name) || ROUTE.test(name) || isChosen(name);
  return {
    ...pick(daemonEnv, (name) => MACHINE.test(name) || TUNING.test(name)),
    ...pick(stepEnv, (name) => TUNING.test(name) || !isAccounts(name)),
    ...pick(daemonEnv, (name) => ACCOUNT.test(name) || PRIVACY.test(name) || isChosen(name)),
    ...pick(daemonEnv, (name) => named.includes(name)),
  };
}

export function isClaudeLogin(name: string): boolean {
  return ACCOUNT.test(name);
}

export function configFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), ".claude");
}

/** The variable that holds the login, in the CLI's order of precedence. */
export function credentialVariable(env: Environment): string | undefined {
  return ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"].find((name) => env[name]);
}

export function loginAdvice(env: Environment): string {
  const variable = credentialVariable(env);
  const account = env.SHONIN_ACCOUNT;
  if (variable && account) return `Correct it with \`shonin account set ${account} --variable ${variable}\`.`;
  if (variable) return `Correct or unset ${variable} in the daemon's environment, and restart the daemon.`;
  const folder = configFolder(env);
  const prefix = env.CLAUDE_CONFIG_DIR ? `CLAUDE_CONFIG_DIR=${shellWord(folder)} ` : "";
  return `${account ? "Its" : "The default account's"} login belongs in ${folder}. Run \`${prefix}claude auth login\`.`;
}
