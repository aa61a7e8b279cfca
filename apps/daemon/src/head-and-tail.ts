export type HeadAndTail<Item> = {
  /** True while the item fits the head, which is the caller's to keep. Later items are held for the tail. */
  admit(item: Item, size: number): boolean;
  /** The latest items past the head, and the size of those between, which are gone. */
  takeTail(): { dropped: number; items: Item[] };
};

/** Bounds a stream of any length to its start and its end. */
export function headAndTail<Item>(headSize: number, tailSize: number): HeadAndTail<Item> {
  let seen = 0;
  let tail: { item: Item; size: number }[] = [];
  let held = 0;
  let dropped = 0;
  return {
    admit(item, size) {
      seen += size;
      if (seen <= headSize) return true;
      tail.push({ item, size });
      held += size;
      while (held > tailSize) {
        const oldest = tail.shift()?.size ?? held;
        held -= oldest;
        dropped += oldest;
      }
      return false;
    },
    takeTail() {
      const taken = { dropped, items: tail.map(({ item }) => item) };
      [tail, held, dropped] = [[], 0, 0];
      return taken;
    },
  };
}
