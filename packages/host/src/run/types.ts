import type { Backend, Limits, RunResult } from "@shonin/core/run/result";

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

export type Runner = {
  run: Run;
  backend: Backend;
  /** Ends what the ledger's dead owners left running, and gives the number of processes that it ended. */
  reapStale(): Promise<number>;
};

export type Durations = {
  /** Between two readings of memory and of the clock. */
  pollMs: number;
  /** Between TERM and KILL. */
  graceMs: number;
  /** The longest wait for a pipe that some process out of our reach holds open. */
  drainMs: number;
};
