import { setTimeout as sleep } from "node:timers/promises";

export type Repeating = { stop(): Promise<void> };

/** Runs `action` now, and again `intervalMs` after each run has ended. Stopping waits for the run in progress. */
export function repeat(
  intervalMs: number,
  action: () => Promise<void>,
  onError: (error: unknown) => void,
): Repeating {
  const stopping = new AbortController();
  const loop = (async () => {
    while (!stopping.signal.aborted) {
      await action().catch(onError);
      await sleep(intervalMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();
  return {
    stop() {
      stopping.abort();
      return loop;
    },
  };
}
