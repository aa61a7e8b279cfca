import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { folderVariables } from "@shonin/core/accounts/agents";
import type { Task } from "@shonin/core/api/task";
import { inheritedVariables } from "@shonin/core/run/environment";
import { secretsInVariable } from "@shonin/core/secrets/variables";
import { isClaudeLogin } from "../agents/claude/environment.ts";
import type { Runtime } from "../runtime.ts";
import { findAccount, type StoredAccount } from "../store/accounts.ts";

const providers = /^(OPENAI|CODEX|GEMINI|GOOGLE|GCLOUD|CLOUDSDK|AWS|AZURE)_/;

/** What an adapter takes a task's login from. Undefined for the default account; throws if the account was removed. */
export async function loginEnvironment(
  { db, env }: Pick<Runtime, "db" | "env">,
  { settings }: Pick<Task, "settings">,
): Promise<NodeJS.ProcessEnv | undefined> {
  return settings.account ? environmentOfAccount(env, await findAccount(db, settings.account)) : undefined;
}

/** The daemon's environment, with the account's credentials in place of all its own. */
export async function environmentOfAccount(
  daemonEnv: NodeJS.ProcessEnv,
  account: StoredAccount,
): Promise<NodeJS.ProcessEnv> {
  const kept = Object.entries(daemonEnv).filter(
    ([name, value = ""]) =>
      /^(SHONIN|OTEL)_/.test(name) ||
      !(isClaudeLogin(name) || providers.test(name) || secretsInVariable(name, value).length > 0),
  );
  return {
    ...Object.fromEntries(kept),
    // A proxy's address can hold a password, and is still the way out.
    ...inheritedVariables(daemonEnv),
    ...(await folderVariable(daemonEnv, account)),
    ...account.variables,
    SHONIN_ACCOUNT: account.id,
    SHONIN_ACCOUNT_VARIABLES: Object.keys(account.variables).join(),
  };
}

async function folderVariable(
  { HOME: home = homedir(), XDG_DATA_HOME: data }: NodeJS.ProcessEnv,
  { id, agent, folder }: StoredAccount,
): Promise<Record<string, string>> {
  const name = folderVariables[agent];
  // Told its usual folder by name, Claude Code looks for another .claude.json and another keychain entry.
  if (name === null || (agent === "claude" && folder === join(home, ".claude"))) return {};
  if (folder !== null) return { [name]: folder };

  // In the CLI's usual folder, a saved login could outrank the variables. The state folder is hidden from steps.
  const own = join(data || join(home, ".local/share"), "shonin-accounts", id);
  await mkdir(own, { recursive: true, mode: 0o700 });
  return { [name]: own };
}
