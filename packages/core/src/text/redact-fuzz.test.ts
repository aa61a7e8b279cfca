import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../testing/fuzz.ts";
import { createRedactor } from "./redact.ts";

// Few letters, so that secrets overlap themselves and each other.
const word = (minLength) =>
  fc.string({ unit: fc.constantFrom("X", "Y", "é", "😀"), minLength, maxLength: 9 });
const secrets = fc.array(word(6), { minLength: 1, maxLength: 3 });
const parts = fc.array(fc.oneof(fc.nat(2), word(0), fc.constantFrom(" ", "\n", "\r\n", "\x1b[1m", "…")));
const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

function piecesOf(text, lengths) {
  const pieces = [];
  for (let at = 0; at < text.length; at += pieces.at(-1).length)
    pieces.push(text.slice(at, at + lengths[pieces.length % lengths.length]));
  return pieces;
}

test("no secret survives, however its text is split, and text without one is unchanged", () =>
  fuzz(
    300,
    fc.property(secrets, parts, sizes, (values, chosen, lengths) => {
      const text = chosen.map((part) => (typeof part === "number" ? (values[part] ?? "") : part)).join("");
      const redactor = createRedactor(values);
      const pieces = piecesOf(text, lengths);
      const stream = redactor.stream();
      const streamed = pieces.map(stream.write).join("") + stream.end();
      for (const shown of [redactor.redact(text), streamed, pieces.map(redactor.series()).join("")]) {
        for (const secret of values) expect(shown).not.toContain(secret);
        if (!shown.includes("[redacted]")) expect(shown).toBe(text);
      }
    }),
  ));
