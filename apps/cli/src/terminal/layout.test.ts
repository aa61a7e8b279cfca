import { expect, test } from "vitest";
import { hanging, table, widthOf } from "./layout.ts";
import { bold } from "./style.ts";

test("cells line up by the columns that they fill", () => {
  expect(["日本", "e\u0301", "👩‍💻", bold("ab")].map(widthOf)).toEqual([4, 1, 2, 2]);
  expect(
    table([
      ["日本", "a"],
      ["b", "c"],
    ]),
  ).toEqual(["日本  a", "b     c"]);
});

test("a list item hangs under its own text", () => {
  expect(hanging("", "  - one two three four five six", 20)).toEqual([
    "  - one two three",
    "    four five six",
  ]);
});

test("a word that is wider than the line is broken, and none of it is lost", () => {
  const rows = hanging("", "語".repeat(25), 20);
  expect(rows.map(widthOf)).toEqual([20, 20, 10]);
});
