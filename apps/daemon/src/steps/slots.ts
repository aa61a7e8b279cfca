export type Slot = { number: number; release(): void };

export type SlotOptions = {
  signal?: AbortSignal;
  /** Called if no slot is free. */
  onWait?: () => void;
  /** Marks work that can wait: it queues behind all other, and this is called when another needs its slot. */
  onWanted?: () => void;
};

export type Slots = {
  /** Waits its turn for one of `limit` slots under `key`, numbered from 0. */
  take(key: string, limit: number, options?: SlotOptions): Promise<Slot>;
};

type Waiter = Pick<SlotOptions, "onWanted"> & { limit: number; grant(slot: Slot): void };
type Line = { taken: Map<number, Waiter>; waiting: Waiter[] };

export function createSlots(): Slots {
  const lines = new Map<string, Line>();

  function advance(key: string, line: Line): void {
    for (let next = line.waiting[0]; next && line.taken.size < next.limit; next = line.waiting[0]) {
      let number = 0;
      while (line.taken.has(number)) number += 1;
      line.taken.set(number, next);
      line.waiting.shift();
      const release = (): void => {
        line.taken.delete(number);
        advance(key, line);
      };
      next.grant({ number, release });
    }
    if (line.taken.size === 0) lines.delete(key);
  }

  return {
    take: (key, limit, { signal, onWait, onWanted } = {}) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const line: Line = lines.get(key) ?? { taken: new Map(), waiting: [] };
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
        const waiter = { limit, grant, onWanted };
        signal?.addEventListener("abort", leave, { once: true });
        const place = onWanted ? line.waiting.length : line.waiting.filter((other) => !other.onWanted).length;
        line.waiting.splice(place, 0, waiter);
        advance(key, line);
        if (!line.waiting.includes(waiter)) return;
        onWait?.();
        if (!onWanted) for (const holder of line.taken.values()) holder.onWanted?.();
      }),
  };
}
