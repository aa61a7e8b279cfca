import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../files/error-code.ts";
import type { ProcessRow } from "../process/types.ts";
import { startClock } from "./clock.ts";
import type { Family } from "./family.ts";

export type Reaped = { ended: number; isClean: boolean };

export type Search = Pick<Family, "discover" | "sweep">;

const CHECK_MS = 25;
/** KILL does nothing to another user's process, or to one that is stuck in the kernel. */
const GIVE_UP_MS = 5000;

/** Sends TERM, then KILL once the grace is over or `isUrgent` says so, until nothing of the run is left. */
export async function reap(
  family: Search,
  graceMs: number,
  isUrgent: (alive: ProcessRow[]) => Promise<boolean> = async () => false,
): Promise<Reaped> {
  const clock = startClock(CHECK_MS);
  const signalled = new Set<number>();
  let killAt = graceMs;
  try {
    let alive = await findAll(family);
    while (alive.length > 0 && clock.elapsedMs() < killAt + GIVE_UP_MS) {
      if (clock.elapsedMs() < killAt && (await isUrgent(alive))) killAt = clock.elapsedMs();
      const isGraceOver = clock.elapsedMs() >= killAt;
      // What appears while a receiver of TERM still lives may be its trap cleaning up, and is left to finish.
      if (isGraceOver || !alive.some(({ pid }) => signalled.has(pid))) {
        for (const { pid } of alive) signalled.add(pid);
        signalAll(alive, isGraceOver ? "SIGKILL" : "SIGTERM");
        // A stopped process cannot act on TERM.
        if (!isGraceOver) signalAll(alive, "SIGCONT");
      }
      await sleep(CHECK_MS);
      alive = await family.discover();
      if (alive.length === 0) alive = await findAll(family);
    }
    for (const { pid } of alive) signalled.delete(pid);
    return { ended: signalled.size, isClean: alive.length === 0 };
  } finally {
    clock.stop();
  }
}

/** A process that forks and exits during one search is missed with its child, so an empty one is repeated. */
async function findAll(family: Search): Promise<ProcessRow[]> {
  const alive = await family.sweep();
  return alive.length > 0 ? alive : family.discover();
}

function signalAll(rows: ProcessRow[], signal: NodeJS.Signals): void {
  for (const { pid } of rows) sendSignal(pid, signal);
}

export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}
