import { withoutCredentials } from "@shonin/core/secrets/urls";
import { createRedactor } from "@shonin/core/text/redact";
import { type Logger, pino } from "pino";
import { ownSecrets } from "./own-secrets.ts";

export type { Logger };

const jsonStrings = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** JSON lines on stderr, without the secrets of this process or the credentials of any URL. */
export function createLogger(home?: string): Logger {
  const { redact } = createRedactor(ownSecrets(process.env, home));
  // String by string, so that a mask cannot break the line's JSON.
  const mask = (json: string): string => JSON.stringify(withoutCredentials(redact(JSON.parse(json))));
  return pino(
    {
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: (line) => line.replace(jsonStrings, mask) },
      serializers: { err: (error: unknown) => pino.stdSerializers.err(rootCause(error)) },
    },
    process.stderr,
  );
}

/** Drizzle wraps the database's error in one that quotes the query's parameters, which may be secrets. */
export function rootCause(error: unknown): Error {
  if (!(error instanceof Error)) return new Error(String(error));
  return "params" in error && error.cause ? rootCause(error.cause) : error;
}

/** A copy of the root cause that keeps only its message and stack, both masked. */
export function maskedError(error: unknown, redact: (text: string) => string): Error {
  const { message, stack = "" } = rootCause(error);
  return Object.assign(new Error(redact(message)), { stack: redact(stack) });
}
