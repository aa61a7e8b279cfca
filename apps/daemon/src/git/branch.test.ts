import fc from "fast-check";
import { expect, test } from "vitest";
import { branchName } from "./branch.ts";
import { gitIn } from "./testing/project.ts";

test.each([
  ["Fix the date parsing", "fix-the-date-parsing"],
  ["Réparer l'entrée", "reparer-lentree"],
  ["日付のバグを直す", "日付のバグを直す"],
  ["Исправь свой тест", "исправь-свой-тест"],
  ["तारीख ठीक करो", "तारीख-ठीक-करो"],
  ["❤️ ...", "task"],
  ["--force ../x.lock @{1}", "force-x-lock-1"],
  ["make the parser accept dates that have a time zone", "make-the-parser-accept-dates-that-have-a"],
])("%s", (prompt, slug) => {
  expect(branchName("t1", prompt)).toBe(`shonin/t1-${slug}`);
});

test("any prompt gives a name that git and the disk take", () => {
  const isValid = (prompt: string) => {
    const name = branchName("t1", prompt);
    gitIn("/", "check-ref-format", `refs/heads/${name}`);
    return Buffer.byteLength(name) < 200;
  };
  fc.assert(fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), isValid), {
    seed: 1,
    numRuns: 40,
  });
});
