export type Slot = { number: number; release(): void };

export type Slots = {
  /** Waits its turn for one of `limit` slots under `key`, numbered from 0. `onWait` is called if none is free. */
  take(key: string, limit: number, options?: { signal?: AbortSignal; onWait?: () => void }): Promise<Slot>;
};

type Line = { taken: Set<number>; waiting: { limit: number; grant(slot: Slot): void }[] };

export function createSlots(): Slots {
  const lines = new Map<string, Line>();

  function advance(key: string, line: Line): void {
    while (line.taken.size < (line.waiting[0]?.limit ?? 0)) {
      let number = 0;
      while (line.taken.has(number)) number += 1;
      line.taken.add(number);
      const release = (): void => {
        line.taken.delete(number);
        advance(key, line);
      };
      line.waiting.shift()?.grant({ number, release });
    }
    if (line.taken.size === 0) lines.delete(key);
  }

  return {
    take: (key, limit, { signal, onWait } = {}) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const line: Line = lines.get(key) ?? { taken: new Set(), waiting: [] };
        lines.set(key, line);
        const leave = (): void => {
          line.waiting.splice(line.waiting.indexOf(waiter), 1);
          advance(key, line);
          reject(signal?.reason);
        };
        const grant = (slot: Slot): void => {
          signal?.removeEventListener("abort", leave);
          resolve(slot);
        };
        const waiter = { limit, grant };
        signal?.addEventListener("abort", leave, { once: true });
        line.waiting.push(waiter);
        advance(key, line);
        if (line.waiting.includes(waiter)) onWait?.();
      }),
  };
}
