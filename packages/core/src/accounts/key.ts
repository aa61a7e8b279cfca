import type { Settings } from "../project/settings.ts";

/** As a value of `account`, this stands for the daemon's own login. No account may have it as a label. */
export const defaultLabel = "default";

const defaultPrefix = `${defaultLabel}:`;

/** Names whoever pays. Each agent has a default account of its own, with its own limits. */
export function accountKey({ account, agent }: Pick<Settings, "account" | "agent">): string {
  return account ?? defaultPrefix + agent;
}

/** Null for a named account's key. */
export function agentOfDefault(key: string): string | null {
  return key.startsWith(defaultPrefix) ? key.slice(defaultPrefix.length) : null;
}
