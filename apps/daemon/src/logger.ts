import { type Logger, pino } from "pino";

export type { Logger };

/** JSON lines on stderr. */
export function createLogger(): Logger {
  return pino(
    {
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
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
