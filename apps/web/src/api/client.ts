import { createClient } from "@shonin/client/client";
import { sessionKeyHeader } from "@shonin/core/api/session";
import { recall, remember } from "../shell/storage.ts";

/** Serves where storage is blocked, until the page is loaded again. */
let unstoredKey: string | null = null;

/** The session's cookie and key go with each request, so the page never holds a token. */
export const client = createClient({
  url: location.origin,
  async fetch(url, init) {
    const headers = new Headers(init.headers);
    headers.set(sessionKeyHeader, unstoredKey ?? recall("localStorage", "key") ?? "");
    const response = await fetch(url, { ...init, headers });
    keepKey(response.headers.get(sessionKeyHeader));
    return response;
  },
});

/** A sign-in link ends at an address with the key in it, which must not stay there to be copied. */
export function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  keepKey(key);
  if (key) history.replaceState(history.state, "", location.pathname + location.search);
}

function keepKey(key: string | null): void {
  if (key) unstoredKey = remember("localStorage", "key", key) ? null : key;
}
