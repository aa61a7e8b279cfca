import { ApiError } from "@shonin/client/request";
import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";

export const sessionKey = ["session"];

export const queries = new QueryClient({
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({ onError: leaveIfSignedOut }),
  // The live feed refetches everything when it reconnects, and a local daemon answers while "offline".
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

export function isSignedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

/** Returns to sign-in, and keeps nothing for whoever signs in next. */
export function forgetSession(): void {
  queries.setQueryData(sessionKey, null);
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== sessionKey[0] });
}

function leaveIfSignedOut(error: Error): void {
  if (isSignedOut(error)) forgetSession();
}
