import { totalmem } from "node:os";

export type Admission = {
  /** Waits, in order of asking, until `bytes` more fit. Gives the function that hands them back. */
  admit(bytes: number, signal?: AbortSignal): Promise<() => void>;
  /** The same, or null where that would wait. */
  admitNow(bytes: number): (() => void) | null;
};

/** The rest is for the daemon and for whatever else the machine is doing. */
const shareForSteps = 0.8;

/** In a container, the container's limit. */
export function memoryForSteps(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) * shareForSteps;
}

/** Keeps the caps of the running steps within `capacity`. An idle worker takes a step of any size. */
export function createAdmission(capacity: number): Admission {
  const waiting: { bytes: number; grant(release: () => void): void }[] = [];
  let promised = 0;

  const fits = (bytes: number): boolean => promised === 0 || promised + bytes <= capacity;

  function take(bytes: number): () => void {
    promised += bytes;
    return () => {
      promised -= bytes;
      advance();
    };
  }

  function advance(): void {
    for (let next = waiting[0]; next && fits(next.bytes); next = waiting[0]) {
      waiting.shift();
      next.grant(take(next.bytes));
    }
  }

  return {
    admitNow: (bytes) => (waiting.length === 0 && fits(bytes) ? take(bytes) : null),
    admit: (bytes, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const leave = (): void => {
          waiting.splice(waiting.indexOf(waiter), 1);
          advance();
          reject(signal?.reason);
        };
        const grant = (release: () => void): void => {
          signal?.removeEventListener("abort", leave);
          resolve(release);
        };
        const waiter = { bytes, grant };
        signal?.addEventListener("abort", leave, { once: true });
        waiting.push(waiter);
        advance();
      }),
  };
}
