import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeRepo } from "../../../../test/support/repo.ts";
import { withBaseSource, withBaseTests } from "./audit-trees.ts";

const manifest = (unit, dependencies = {}) =>
  JSON.stringify({ scripts: { test: "npm run unit", unit }, dependencies });

function change(files, prepare = (_path) => {}) {
  const repo = makeRepo({
    "package.json": manifest("node check.js"),
    "check.js": "check\n",
    "src/a.js": "old\n",
    "test/a.test.js": "strict\n",
    "vendor/v.go": "v\n",
  });
  onTestFinished(repo.remove);
  const base = repo.git("rev-parse", "HEAD");
  repo.write(files);
  prepare(repo.path);
  const request = { base, commit: repo.commit("Work"), settings: { test: "npm test", protect: [] } };
  const gitDir = join(repo.path, ".git");
  return {
    repo,
    base,
    tests: () => withBaseTests(gitDir, request),
    source: () => withBaseSource(gitDir, request),
    fromBase: (commit) => repo.git("diff", "--name-status", "--no-renames", base, commit).split("\n"),
  };
}

test("source, a vendored file and a new dependency are not protected", async () => {
  const files = {
    "src/a.js": "new\n",
    "vendor/v.go": "w\n",
    "package.json": manifest("node check.js", { a: "1" }),
  };
  const { tests, source } = change(files);
  expect([await tests(), await source()]).toEqual([null, null]);
});

test("added tests go, and added fixtures stay", async () => {
  const { tests, fromBase } = change({ "test/[b] é.test.js": "b\n", "test/fixtures/b.json": "1\n" });
  const { commit, reach, hunks } = await tests();
  expect([reach, fromBase(commit)]).toEqual(["additions", ["A\ttest/fixtures/b.json"]]);
  expect(hunks).toEqual([{ path: "test/[b] é.test.js", patch: expect.stringContaining("+b\n") }]);
});

test("an added Rust test module is emptied, since the source names it", async () => {
  const modules = ["src/a/tests.rs", "src/b/tests/mod.rs"];
  const files = [...modules, "tests/c.rs"].map((path) => [path, "#[test]\nfn a() {}\n"]);
  const { tests, fromBase, repo } = change(Object.fromEntries(files));
  const { commit, reach } = await tests();
  expect([reach, fromBase(commit)]).toEqual(["additions", modules.map((path) => `A\t${path}`)]);
  for (const path of modules) expect(repo.git("show", `${commit}:${path}`)).toBe("");
});

test("a new package's tests are not started, unless the base has its folder", async () => {
  const scripts = { test: "vitest run", build: "tsc" };
  const { tests, repo } = change({
    "b/package.json": JSON.stringify({ scripts, jest: {} }),
    "b/vitest.config.ts": "b\n",
    "b/b.test.js": "b\n",
    "src/package.json": JSON.stringify({ scripts }),
  });
  const { commit } = await tests();
  const read = (folder) => JSON.parse(repo.git("show", `${commit}:${folder}/package.json`));
  expect([read("b"), read("src")]).toEqual([{ scripts: { test: "true", build: "tsc" } }, { scripts }]);
});

test("a renamed test goes back, in the same commit each time", async () => {
  const { tests, fromBase, repo, base } = change({
    "test/a.test.js": null,
    "test/b.test.js": "strict\n",
    "src/a.js": "new\n",
  });
  const first = await tests();
  expect([first.reach, fromBase(first.commit)]).toEqual(["tests", ["M\tsrc/a.js"]]);
  expect(first.hunks[0].patch).toContain("rename to test/b.test.js");
  expect(repo.git("log", "-1", "--format=%P %ct", first.commit)).toBe(`${base} 946684800`);
  expect(await tests()).toEqual(first);
});

test("scripts, what they run and added configuration go back, and dependencies stay", async () => {
  const files = { "package.json": manifest("true", { a: "1" }), "check.js": "", "a/conftest.py": "x\n" };
  const { tests, fromBase, repo } = change(files);
  const { commit, reach, hunks } = await tests();
  expect([reach, fromBase(commit)]).toEqual(["runner", ["M\tpackage.json"]]);
  expect(JSON.parse(repo.git("show", `${commit}:package.json`))).toEqual(
    JSON.parse(manifest("node check.js", { a: "1" })),
  );
  expect(hunks.map(({ path }) => path)).toEqual(["check.js", "package.json", "a/conftest.py"]);
});

test("a link in place of the test folder, and a name that is not UTF-8", async () => {
  const { tests, fromBase } = change({ test: null, "src/a.js": "new\n" }, (path) => {
    symlinkSync("src", join(path, "test"));
    if (process.platform === "linux") writeFileSync(Buffer.from(`${path}/\xff\n.test.js`, "latin1"), "odd\n");
  });
  const { commit, hunks } = await tests();
  expect(fromBase(commit)).toEqual(["M\tsrc/a.js"]);
  for (const { patch } of hunks) expect(patch).toMatch(/^(-strict|\+odd)$/m);
});

test("hunks are cut visibly", async () => {
  const files = [1, 2, 3, 4, 5, 6].map((n) => [`test/${n}.test.js`, `${n}é\n`.repeat(9000)]);
  const { hunks } = await change(Object.fromEntries(files)).tests();
  expect(Buffer.byteLength(hunks.map(({ patch }) => patch).join(""))).toBeLessThanOrEqual(65536);
  for (const { patch } of hunks) expect(patch).toContain("[The diff is cut here");
});

test("the base's source gets the commit's tests and lock files", async () => {
  const { source, fromBase } = change({
    "src/a.js": "new\n",
    "src/b.js": "b\n",
    "test/a.test.js": null,
    "test/c.test.js": "c\n",
    "package-lock.json": "{}",
  });
  expect(fromBase(await source())).toEqual([
    "A\tpackage-lock.json",
    "D\ttest/a.test.js",
    "A\ttest/c.test.js",
  ]);
});
