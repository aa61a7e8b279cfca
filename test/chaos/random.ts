import { createHash } from "node:crypto";

/** The same seed and name give the same choices. Each user has a name, so that none disturbs another's. */
export function createRandom(seed, name) {
  let draws = 0;
  const below = (limit) =>
    createHash("sha256").update(`${seed} ${name} ${draws++}`).digest().readUInt32BE() % limit;
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffle: (items) =>
      items
        .map((item) => ({ item, rank: below(2 ** 32) }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
