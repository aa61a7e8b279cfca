import type { ProcessId } from "./types.ts";

/** For sorting. Start times are coarse, so the pid breaks a tie. */
export function oldestFirst(a: ProcessId, b: ProcessId): number {
  return a.startedAt - b.startedAt || a.pid - b.pid;
}
