import type { Limits, RunResult } from "@shonin/core/run/result";

export type Command = {
  argv: readonly [string, ...string[]];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Readonly<Record<string, string>>;
  stdin?: string;
  /** The stream is paused until a returned promise settles, so endless output needs no endless memory. */
  onOutput: (chunk: Buffer, stream: "stdout" | "stderr") => void | Promise<void>;
  /** Stops the command and everything it started. The run then ends as `cancelled`. */
  signal?: AbortSignal;
};

/** Runs one command under limits, and leaves nothing behind. Whatever the command does, it resolves. */
export type Run = (command: Command, limits: Limits) => Promise<RunResult>;
