export type Clock = { elapsedMs(): number; stop(): void };

/** How late a tick may be and still count in full. */
const LATENESS_MS = 250;

/**
 * Counts time awake. The system's monotonic clock runs on while this process is stopped, and on some
 * systems while the machine sleeps, so a long gap between two ticks counts as a short one.
 */
export function startClock(tickMs: number, onTick?: (elapsedMs: number) => void): Clock {
  let counted = 0;
  let lastTick = performance.now();
  const elapsedAt = (now: number): number => counted + Math.min(now - lastTick, tickMs + LATENESS_MS);
  const timer = setInterval(() => {
    const now = performance.now();
    counted = elapsedAt(now);
    lastTick = now;
    onTick?.(counted);
  }, tickMs);
  return { elapsedMs: () => elapsedAt(performance.now()), stop: () => clearInterval(timer) };
}
