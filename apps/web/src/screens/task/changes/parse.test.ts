import { structuredPatch } from "diff";
import fc from "fast-check";
import { computeNewLineNumber, computeOldLineNumber } from "react-diff-view";
import { expect, test } from "vitest";
import { parse, reveal } from "./parse.ts";

const contents = (hunks) =>
  parse({ hunks, before: null }, false).hunks[0].changes.map(({ content }) => content);

test("a carriage return shows where line ends differ, and hidden characters always do", () => {
  expect(contents("@@ -1,1 +1,1 @@\n-a\r\n+a")).toEqual(["a^M", "a"]);
  expect(contents("@@ -1,1 +1,1 @@\n-a\r\n+b\u202e\r")).toEqual(["a", "b\\u{202e}"]);
});

test("whatever is revealed, each line stands once, in order, under its own number", () => {
  const edits = fc.array(fc.constantFrom(..."         rdi"), { minLength: 30, maxLength: 60 });
  const lines = fc.array(
    fc
      .integer({ min: 1, max: 15 })
      .chain((length) => fc.integer({ min: 1, max: 30 - length }).map((start) => [start, start + length])),
    { maxLength: 3 },
  );
  fc.assert(
    fc.property(
      edits,
      lines,
      fc.array(fc.nat(), { maxLength: 3 }),
      fc.boolean(),
      (kinds, spans, picks, isPaired) => {
        const old = kinds.map((_, at) => `old ${at}`);
        const now = kinds.flatMap(
          (kind, at) => ({ " ": [old[at]], r: [`new ${at}`], d: [], i: [old[at], `new ${at}`] })[kind],
        );
        const before = `${old.join("\n")}\n`;
        const patch = structuredPatch("", "", before, `${now.join("\n")}\n`, "", "", { context: 3 }).hunks;
        fc.pre(patch.length > 0);
        const hunks = patch
          .flatMap((each) => [
            `@@ -${each.oldStart},${each.oldLines} +${each.newStart},${each.newLines} @@`,
            ...each.lines,
          ])
          .join("\n");
        const commented = picks.map((pick) => ({ side: "new", line: (pick % now.length) + 1 }));
        const changes = reveal(parse({ hunks, before }, isPaired), spans, commented).flatMap(
          (hunk) => hunk.changes,
        );

        for (const [text, numberOf] of [
          [old, computeOldLineNumber],
          [now, computeNewLineNumber],
        ]) {
          const side = changes.filter((change) => numberOf(change) > 0);
          expect(side.map(numberOf)).toEqual([...new Set(side.map(numberOf))].sort((a, b) => a - b));
          expect(side.map(({ content }) => content)).toEqual(
            side.map((change) => text[numberOf(change) - 1]),
          );
        }
        expect(changes.filter(({ type }) => type !== "normal")).toHaveLength(
          patch.flatMap((each) => each.lines).filter((line) => line[0] !== " ").length,
        );
        expect(changes.map(computeNewLineNumber)).toEqual(
          expect.arrayContaining(commented.map(({ line }) => line)),
        );
      },
    ),
    { numRuns: 500 },
  );
});
