import { expect, test } from "vitest";
import { createLineSplitter } from "./lines.ts";

test("joins a character that spans chunks", () => {
  const splitter = createLineSplitter(100);
  const lines = [...Buffer.from("承認\n証人")].flatMap((byte) => splitter.push(Buffer.of(byte)));
  expect([...lines, ...splitter.end()]).toEqual(["承認", "証人"]);
});

test("cuts only a line that is over the limit", () => {
  expect(createLineSplitter(4).push(Buffer.from("1234\n12345\nok\n"))).toEqual([
    "1234",
    "1234 [cut: a line of 5 B, over the limit of 4 B]",
    "ok",
  ]);
});
