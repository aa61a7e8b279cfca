import type { Account } from "@shonin/core/api/accounts";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { queries } from "./queries.ts";

export const accountsKey = ["accounts"];

// A change of an account is no event, so the live feed says nothing of it.
export const accountsRefreshMs = 5000;

export function useAccounts({ isFetched = true } = {}): UseQueryResult<Account[]> {
  return useQuery({
    queryKey: [...accountsKey, "all"],
    queryFn: async () => (await client.listAccounts()).items,
    enabled: isFetched,
    refetchInterval: accountsRefreshMs,
  });
}

export function refreshAccounts(): Promise<void> {
  return queries.invalidateQueries({ queryKey: accountsKey });
}
