export type Backend = "systemd" | "watchdog";

/** Why a run ended. It is kept apart from the exit code: a command that traps TERM can time out and exit 0. */
export type Ending = "exited" | "out_of_memory" | "timed_out" | "not_started" | "cancelled";

export type Limits = { memoryBytes: number; timeoutMs: number };

export type RunResult = {
  ending: Ending;
  /** Null when the command never started. Death by a signal reads as a shell reports it, 128 + its number. */
  exitCode: number | null;
  peakBytes: number | null;
  backend: Backend;
  /** Time awake: a laptop's sleep does not count. */
  durationMs: number;
  /** Why the command could not start. */
  error?: string;
};
