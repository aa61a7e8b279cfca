import type { ServerResponse } from "node:http";
import type { Runtime } from "../../runtime.ts";
import { endedTokens } from "../../store/tokens.ts";
import type { App } from "../app.ts";

const checkMs = 1000;

/**
 * Cuts off the streams and downloads of a token that has ended.
 * It asks and is not told: nothing announces an expiry, and a server can miss an announcement.
 */
export function closeOnRevocation(app: App, { db, log }: Runtime): void {
  const open = new Map<ServerResponse, string>();
  let isChecking = false;

  async function check(): Promise<void> {
    const ended = await endedTokens(db, [...new Set(open.values())]);
    for (const [response, tokenId] of open) if (ended.includes(tokenId)) response.destroy();
  }

  const timer = setInterval(() => {
    if (open.size === 0 || isChecking) return;
    isChecking = true;
    void check()
      .catch((err: unknown) => log.warn({ err }, "The tokens of open streams could not be checked"))
      .finally(() => {
        isChecking = false;
      });
  }, checkMs).unref();

  app.addHook("onClose", async () => clearInterval(timer));
  app.addHook("onRequest", async ({ caller, method }, { raw }) => {
    if (!caller || method !== "GET" || raw.destroyed) return;
    open.set(raw, caller.id);
    raw.once("close", () => open.delete(raw));
  });
}
