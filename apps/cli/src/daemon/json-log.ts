import { exitCodes } from "../exit.ts";

/**
 * What Node would print as text goes out as lines of the daemon's log, so that every line is JSON.
 * Returns the function that logs an error and exits.
 */
export async function logAsJson(home: string): Promise<(error: unknown) => never> {
  const { createLogger, rootCause } = await import("@shonin/daemon/logger");
  const log = createLogger(home);
  function exitWith(err: unknown): never {
    log.fatal({ err }, rootCause(err).message);
    process.exit(exitCodes.error);
  }
  process.removeAllListeners("warning").on("warning", (err) => log.warn({ err }, err.message));
  process.on("uncaughtException", exitWith);
  return exitWith;
}
