import type { Readable } from "node:stream";
import type { Containment } from "@shonin/core/run/containment";
import type { Limits, RunResult } from "@shonin/core/run/result";

export type Command = {
  argv: readonly [string, ...string[]];
  cwd: string;
  /** The whole environment. Nothing is inherited. */
  env: Readonly<Record<string, string>>;
  /** A stream is passed on as it comes, so that the caller can answer what the command prints. */
  stdin?: string | Readable;
  /** In place of `stdin`, the command reads this process's own: a terminal, a pipe or a file. */
  inheritsStdin?: boolean;
  /** The stream is paused until a returned promise settles, so endless output needs no endless memory. */
  onOutput: (chunk: Buffer, stream: "stdout" | "stderr") => void | Promise<void>;
  /** Gets the pid that was spawned: the command, or the outermost of what contains it. */
  onSpawn?: (pid: number) => void;
  /** Stops the command and everything it started. The run then ends as `cancelled`. */
  signal?: AbortSignal;
  /** Holds only where the runner is isolated. */
  view?: View;
  /** Over the cap only the largest processes are killed, so that an agent can go on. Otherwise the whole run is stopped. */
  outlivesChildren?: boolean;
  /** Set by a runner that has one. */
  user?: User;
};

export type User = { uid: number; gid: number };

/** How the file system differs for a command. A deeper path wins, then a later list. A missing one is skipped. */
export type View = {
  hidden: string[];
  /** Folders that another, writable one stands in for. */
  replaced?: { path: string; by: string }[];
  readOnly: string[];
  writable: string[];
  overlays?: Overlay[];
  /** It has a loopback of its own, and no other network. */
  isOffline?: boolean;
};

/** At `path` the command sees `lower`, and its changes go to `upper`. `work` is an empty folder beside that. */
export type Overlay = Record<"path" | "lower" | "upper" | "work", string>;

/** Runs one command under limits, and leaves nothing behind. Whatever the command does, it resolves. */
export type Run = (command: Command, limits: Limits) => Promise<RunResult>;

export type Runner = {
  run: Run;
  containment: Containment;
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
