import { expect, test } from "vitest";
import { arrange, toTree } from "./arrange.ts";

const file = (path, added, more = {}) => ({ path, added, removed: 0, status: "modified", ...more });

test("the fix starts open behind any number of other files, and what a tool wrote starts shut", () => {
  const fixtures = Array.from({ length: 60 }, (_, index) => file(`fixtures/${index}.js`, 90));
  const files = arrange([
    ...fixtures,
    file("yarn.lock", 2, { isGenerated: true }),
    file("src/fix.js", 600),
    file("src/new.js", 90, { status: "added" }),
  ]);
  const open = files.filter(({ startsOpen }) => startsOpen).map(({ path }) => path);
  expect(open).toEqual([...fixtures.slice(0, 14).map(({ path }) => path), "src/fix.js", "src/new.js"]);
});

test("folders come first, a lone one is joined to its parent, and a file keeps the server's position", () => {
  const files = arrange([file("a.js", 1), file("src/deep/b.js", 1)]);
  expect(toTree(files)).toMatchObject([{ name: "src/deep", children: [{ index: 1 }] }, { index: 0 }]);
});
