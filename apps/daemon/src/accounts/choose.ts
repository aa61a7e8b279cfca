import { defaultLabel } from "@shonin/core/accounts/key";
import { nameAccount } from "@shonin/core/accounts/wording";
import type { Task } from "@shonin/core/api/task";
import type { ResolvedSettings, SettingsSource } from "@shonin/core/project/resolve";
import type { Settings, SettingsPatch } from "@shonin/core/project/settings";
import { Refusal } from "@shonin/core/task/commands";
import type { Db } from "../database/database.ts";
import { findAccount, listAccounts, type StoredAccount } from "../store/accounts.ts";

const weakestFirst: (SettingsSource | undefined)[] = [undefined, "detected", "file", "project", "task"];

/** A new task's account, by its id. It brings its agent along, unless a source as strong names another. */
export async function chooseAccount(db: Db, resolved: ResolvedSettings): Promise<ResolvedSettings> {
  const { settings, sources } = resolved;
  const account = await lookUp(db, settings.account);
  if (!account) return { settings: { ...settings, account: null }, sources };
  if (weakestFirst.indexOf(sources.agent) >= weakestFirst.indexOf(sources.account))
    requireAgent(account, settings.agent);
  return {
    settings: { ...settings, account: account.id, agent: account.agent },
    sources: account.agent === settings.agent ? sources : { ...sources, agent: sources.account },
  };
}

/** A change to a task's or a project's settings, with its account as an id and an agent that fits it. */
export async function changeAccount<Patch extends SettingsPatch>(
  db: Db,
  patch: Patch,
  current: SettingsPatch,
): Promise<Patch> {
  if (patch.account === undefined && patch.agent === undefined) return patch;
  const account = await lookUp(db, patch.account === undefined ? current.account : patch.account);
  if (account && patch.agent !== undefined) requireAgent(account, patch.agent);
  if (patch.account === undefined) return patch;
  if (!account) return { ...patch, account: null };
  const isOtherAgent = current.agent !== undefined && current.agent !== account.agent;
  return { ...patch, account: account.id, ...(isOtherAgent && { agent: account.agent }) };
}

/** Before a finished task is given more work, for which its verdict would be dropped. */
export async function requireAccount(
  db: Db,
  { id, settings }: Task,
  patch: SettingsPatch = {},
): Promise<void> {
  const { account = settings.account } = patch;
  if (
    account !== settings.account ||
    account === null ||
    (await listAccounts(db)).some((each) => each.id === account)
  )
    return;
  throw new Refusal(
    `The account of task ${id} has been removed. Choose another with the reply: \`--account NAME\`, or \`--account ${defaultLabel}\` (settings.account in the API).`,
  );
}

async function lookUp(db: Db, name: string | null | undefined): Promise<StoredAccount | null> {
  return !name || name === defaultLabel ? null : findAccount(db, name);
}

function requireAgent(account: StoredAccount, agent: Settings["agent"]): void {
  if (account.agent === agent) return;
  throw new Refusal(
    `Account ${nameAccount(account)} is for ${account.agent}, and the agent is ${agent}. Name an account for ${agent}, or the account "${defaultLabel}".`,
  );
}
