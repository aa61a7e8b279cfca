/** A pid is reused, so only the pair names a process. `startedAt` is comparable within one boot. */
export type ProcessId = { pid: number; startedAt: number };

export type ProcessRow = ProcessId & { parent: number; group: number; session: number; rssBytes: number };

/** This machine's living processes. A zombie is not among them. */
export type ProcessTable = {
  /** How often it can be read for a small share of a core. */
  pollMs: number;
  bootId(): Promise<string>;
  /** The pid that was handed out last, where the system tells. Pids rise until they wrap. */
  newestPid(): number | null;
  read(pids: readonly number[]): Promise<ProcessRow[]>;
  /** Offers every pid to `isWanted`, and reads those that it takes. */
  scan(isWanted: (pid: number) => boolean): Promise<ProcessRow[]>;
  /** Those that were started with `NAME=value` in their environment. */
  withVariable(pids: readonly number[], variable: string): Promise<number[]>;
  /** What they hold together, with no shared page counted twice. Slow. */
  footprintBytes(rows: readonly ProcessRow[]): Promise<number>;
};
