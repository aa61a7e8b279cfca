import type { WorkerStatus } from "../api/workers.ts";

/** Null while some worker takes steps. */
export function warnOfWorkers(workers: WorkerStatus[]): string | null {
  if (workers.some(({ state }) => state === "working")) return null;
  return "No worker is taking steps, so tasks will wait.";
}

export function describeBackend({ backend, isIsolated }: WorkerStatus): string {
  return `${backend}, ${isIsolated ? "isolated" : "not isolated"}`;
}
