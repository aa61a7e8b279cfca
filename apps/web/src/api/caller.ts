import type { Caller } from "@shonin/core/api/responses";
import { useQuery } from "@tanstack/react-query";
import { client } from "./client.ts";
import { sessionKey } from "./queries.ts";

/** Null only while the page returns to sign-in. */
export function useCaller(): Caller | null {
  return useQuery({ queryKey: sessionKey, queryFn: client.whoAmI, enabled: false }).data ?? null;
}
