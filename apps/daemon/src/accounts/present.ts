import { agentOfDefault, defaultLabel } from "@shonin/core/accounts/key";
import type { Account } from "@shonin/core/api/accounts";
import type { Db } from "../database/database.ts";
import { listUsage, type Usage } from "../store/account-usage.ts";
import { listAccounts, marksOf, type StoredAccount } from "../store/accounts.ts";

const unnamed = { keyEnding: null, createdAt: null, createdBy: null };

/** The named accounts, after the default ones of which there is something to say. */
export async function presentAccounts(db: Db): Promise<Account[]> {
  const [named, usage] = await Promise.all([listAccounts(db), listUsage(db)]);
  const defaults = usage.flatMap(({ key, ...seen }) => {
    const agent = agentOfDefault(key);
    if (agent === null) return [];
    return {
      id: null,
      label: defaultLabel,
      agent,
      folder: null,
      variables: [],
      concurrency: null,
      ...unnamed,
      ...seen,
    };
  });
  return [...defaults, ...named.map((account) => presentAccount(account, usage))];
}

export function presentAccount(account: StoredAccount, usage: Usage[]): Account {
  const { id, label, agent, folder, variables, concurrency } = account;
  const { running = 0, limitedUntil = null, windows = [] } = usage.find(({ key }) => key === id) ?? {};
  return {
    id,
    label,
    agent,
    folder,
    variables: Object.keys(variables).sort(),
    ...marksOf(account),
    concurrency,
    running,
    limitedUntil,
    windows,
  };
}
