import { expect, test } from "vitest";
import { findEdits } from "./mutants.ts";

/** Each mutated line. Every line counts as new, unless some are named. */
async function mutate(path, text, lines = text.split("\n").map((_, index) => index + 1)) {
  const edits = await findEdits(path, text, new Set(lines));
  return edits.map(({ line, start, end, text: put }) =>
    (text.slice(0, start) + put + text.slice(end)).split("\n")[line - 1].trim(),
  );
}

test.each([
  [
    "a.js",
    "function f(é) {\n  console.log(é + 1);\n  if (é < n) return true;\n}",
    ["if (!(é < n)) return true;", "if (é <= n) return true;", "if (é < n) return false;"],
  ],
  ["a.ts", "type Two = 2;\nconst f = (a: Array<1>) => a && b;", ["const f = (a: Array<1>) => a || b;"]],
  [
    "a.py",
    "def f(a):\n    logger.info(a + 1)\n    if a is None:\n        save(a)",
    ["if not (a is None):", "if a is not None:", "pass"],
  ],
  ["a.go", 'package p\nfunc f(a int) int {\n\tlog.Printf("%d", a+1)\n\treturn a * b\n}', ["return a / b"]],
  [
    "a.rs",
    "fn f(a: u8) -> bool { a == b }\n#[cfg(test)]\nmod tests {\n fn t() { let x = 1 + 1; }\n}",
    ["fn f(a: u8) -> bool { a != b }"],
  ],
  ["A.java", "class A {\n int f() {\n  System.out.println(1);\n  return a - b;\n }\n}", ["return a + b;"]],
  ["a.php", "<?php\nfunction f($a) {\n  throw new E($a + 1);\n  return $a >= $b;\n}", ["return $a > $b;"]],
  ["a.rb", "def f(a)\n  puts a + 1\n  a + 5\nend", ["a - 5", "a + 6"]],
])("%s gets small changes, outside its logging, types and tests", async (path, text, expected) => {
  expect(await mutate(path, text)).toEqual(expected);
});

test("only new lines are changed, and no joining of text", async () => {
  expect(await mutate("a.js", 'x = a + b;\ny = a + b;\nz = "a" + b;', [2, 3])).toEqual(["y = a - b;"]);
});

test("a file in another language has none", async () => {
  expect(await findEdits("a.c", "int x = 1 + 1;", new Set([1]))).toBeNull();
});
