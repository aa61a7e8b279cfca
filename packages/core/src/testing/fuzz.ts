import fc from "fast-check";

/** Each run is the same. To search further, raise FUZZ_SCALE and change FUZZ_SEED. */
export function fuzz<Values extends [unknown, ...unknown[]]>(
  runs: number,
  property: fc.IProperty<Values> | fc.IAsyncProperty<Values>,
): Promise<void> | void {
  const { FUZZ_SCALE = "1", FUZZ_SEED = "1" } = process.env;
  return fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: runs * Number(FUZZ_SCALE) });
}

const oddText = ["\0", "\r", "\n", "\r\n", "\t", " ", "\ufeff", "\u00a0", "\u2028", "\ud800", "😀", "\x1b["];

/** A sample with parts cut out, repeated, or replaced by `pieces` of its language. */
export function mutatedText(samples: string[], pieces: string[]): fc.Arbitrary<string> {
  const edit = fc.record({
    place: fc.noBias(fc.nat(9999)),
    length: fc.oneof(fc.nat(2), fc.nat(80)),
    copies: fc.nat(2),
    insert: fc.constantFrom("", ...pieces, ...oddText),
  });
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 6 })).map(([sample, edits]) =>
    edits.reduce((text, { place, length, copies, insert }) => {
      const at = Math.round((place / 9999) * text.length);
      return (
        text.slice(0, at) + insert + text.slice(at, at + length).repeat(copies) + text.slice(at + length)
      );
    }, sample),
  );
}

const oddValues = [undefined, null, true, -1, 0, 0.5, 1e300, "", "__proto__", "\0\ud800", [], [null], {}];

/** A sample with values, at any depth, dropped or replaced. */
export function mutatedJson<Sample>(samples: Sample[]): fc.Arbitrary<Sample> {
  const value = fc.oneof(fc.constantFrom(...oddValues, { toString: 1 }), fc.jsonValue({ maxDepth: 2 }));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), value), { maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, chosen]) => {
    const copy = JSON.parse(JSON.stringify(sample));
    for (const [place, replacement] of chosen) {
      const fields = fieldsIn(copy);
      const [parent, key] = fields[place % fields.length] ?? [];
      if (parent && key) parent[key] = structuredClone(replacement);
    }
    return copy;
  });
}

function fieldsIn(value: unknown): [parent: Record<string, unknown>, key: string][] {
  if (typeof value !== "object" || value === null) return [];
  const parent = value as Record<string, unknown>;
  return Object.keys(parent).flatMap((key) => [[parent, key], ...fieldsIn(parent[key])]);
}
