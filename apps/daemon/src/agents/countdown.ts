import { type Clock, startClock } from "@shonin/host/run/clock";

export type Countdown = { restart(): void; stop(): void };

/** Counts time awake, so that a laptop's sleep does not end it. */
export function createCountdown(ms: number, onEnd: () => void): Countdown {
  let clock: Clock | undefined;
  return {
    restart(): void {
      clock?.stop();
      clock = startClock(Math.min(ms, 1000), (elapsedMs) => {
        if (elapsedMs < ms) return;
        clock?.stop();
        onEnd();
      });
    },
    stop: () => clock?.stop(),
  };
}
