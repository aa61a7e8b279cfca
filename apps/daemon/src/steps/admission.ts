import { totalmem } from "node:os";

export type Admission = {
  /** Waits, in order of asking, until `bytes` more fit. Gives the function that hands them back. */
  admit(bytes: number, signal?: AbortSignal): Promise<() => void>;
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

  function advance(): void {
    for (
      let next = waiting[0];
      next && (promised === 0 || promised + next.bytes <= capacity);
      next = waiting[0]
    ) {
      const { bytes, grant } = next;
      waiting.shift();
      promised += bytes;
      grant(() => {
        promised -= bytes;
        advance();
      });
    }
  }

  return {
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
