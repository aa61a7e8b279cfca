import { exitCodes, messageOf } from "../exit.ts";

/** What Node would print as text goes out as lines of the daemon's log, so that every line is JSON. */
export function logAsJson(): void {
  process.removeAllListeners("warning").on("warning", (warning) => log("warn", warning));
  process.on("uncaughtException", exitWithLog);
}

export function exitWithLog(error: unknown): never {
  log("fatal", error);
  process.exit(exitCodes.error);
}

/** The message of a line that ended the daemon, or null for the rest of its log. Other text is kept. */
export function lastWordsIn(line: string): string | null {
  if (!line.startsWith("{")) return line;
  try {
    const { level, msg } = JSON.parse(line);
    return level === "fatal" ? String(msg) : null;
  } catch {
    return null;
  }
}

function log(level: "warn" | "fatal", error: unknown): void {
  // A failed query's own message quotes its parameters, which may be secrets.
  const cause = error instanceof Error && "params" in error ? error.cause : error;
  const stack = cause instanceof Error ? cause.stack : undefined;
  const line = { level, time: new Date().toISOString(), msg: messageOf(cause), stack };
  process.stderr.write(`${JSON.stringify(line)}\n`);
}
