import type { ProcessRow } from "../process/types.ts";

/** What one run knows of the runs beside it. Without it, each would examine the processes of all the rest. */
export type Neighbours = {
  /** Tells the others which processes are this run's now. */
  claim(members: readonly ProcessRow[]): void;
  /** Whether it is in a session that a process of another run began. */
  has(row: ProcessRow): boolean;
  /** The start time of a process that some run has just found to be another's. */
  startOf(pid: number): number | undefined;
};

/** Too short for a pid to come round. */
const REMEMBER_MS = 2000;

export const noNeighbours: Neighbours = { claim: () => {}, has: () => false, startOf: () => undefined };

/** Gives a function by which a run joins. It leaves by claiming nothing. */
export function createNeighbourhood(): (runId: string) => Neighbours {
  const runOfSession = new Map<number, string>();
  const seen = new Map<number, ProcessRow>();
  let forgetAt = 0;

  function recent(): typeof seen {
    if (performance.now() < forgetAt) return seen;
    forgetAt = performance.now() + REMEMBER_MS;
    seen.clear();
    return seen;
  }

  return (runId) => {
    let sessions: number[] = [];
    const isAnothers = (row: ProcessRow): boolean => (runOfSession.get(row.session) ?? runId) !== runId;
    return {
      claim(members) {
        for (const session of sessions) if (runOfSession.get(session) === runId) runOfSession.delete(session);
        sessions = members.filter(({ pid, session }) => pid === session).map(({ pid }) => pid);
        for (const session of sessions) runOfSession.set(session, runId);
      },
      has(row) {
        if (!isAnothers(row)) return false;
        recent().set(row.pid, row);
        return true;
      },
      startOf(pid) {
        const row = recent().get(pid);
        return row && isAnothers(row) ? row.startedAt : undefined;
      },
    };
  };
}
