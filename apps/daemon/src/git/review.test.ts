import { chmodSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRedactor } from "@shonin/core/text/redact";
import { expect, onTestFinished, test } from "vitest";
import { makeRepo } from "../../../../test/support/repo.ts";
import { readChanges } from "./diff.ts";
import { readFileDiff } from "./file-diff.ts";
import { onDisk } from "./paths.ts";
import { describeChanges, placeComment } from "./review.ts";
import { maskOfLines } from "./secrets.ts";

const numbers = (count, edits = {}) =>
  Array.from({ length: count }, (_, index) => edits[index + 1] ?? `${index + 1}\n`).join("");

function start(files, secrets = []) {
  const repo = makeRepo(files);
  onTestFinished(repo.remove);
  const [gitDir, base] = [join(repo.path, ".git"), repo.git("rev-parse", "HEAD")];
  const mask = maskOfLines(gitDir, base, createRedactor(secrets));
  return {
    repo,
    base,
    commit(more) {
      repo.write(more);
      repo.git("add", "-A");
      repo.git("commit", "-m", "Change");
      return { gitDir, base, commit: repo.git("rev-parse", "HEAD") };
    },
    async read(range) {
      const files = await describeChanges(range, base, mask);
      const diffs = await Promise.all(
        (await readChanges(range)).map((each) => readFileDiff(gitDir, each, mask)),
      );
      return Object.fromEntries(files.map((file, index) => [file.label, { ...file, ...diffs[index] }]));
    },
  };
}

test("odd names, line ends, encodings, links and modes agree with git", async () => {
  const latin = (text) => Buffer.from(text, "latin1");
  const { repo, commit, read } = start({
    a: "1\n",
    "a ": "2\n",
    crlf: "x\r\n",
    latin: latin("é\n"),
    link: "a",
    long: numbers(30),
    old: "moved\n",
  });
  rmSync(join(repo.path, "link"));
  symlinkSync("a", join(repo.path, "link"));
  repo.write({ run: "#!/bin/sh\n" });
  chmodSync(join(repo.path, "run"), 0o755);
  // macOS refuses such names.
  const rawNames = process.platform === "linux" ? ["\xfe", "\xff"] : [];
  for (const name of rawNames) writeFileSync(onDisk(repo.path, name), `${name.charCodeAt(0)}\n`);
  const range = commit({
    a: "3\n",
    "a ": "4",
    crlf: "x\n",
    latin: latin("è\n"),
    long: numbers(30, { 2: "", 20: "-- x\n@@\n" }),
    old: null,
    new: "moved\n",
    bin: Buffer.alloc(9),
  });

  const files = await read(range);
  expect(files).toMatchObject({
    a: { hunks: "@@ -1,1 +1,1 @@\n-1\n+3" },
    '"a "': { path: "a ", hunks: "@@ -1,1 +1,1 @@\n-2\n+4\n\\ No newline at end of file" },
    crlf: { hunks: "@@ -1,1 +1,1 @@\n-x\r\n+x" },
    latin: { hunks: "@@ -1,1 +1,1 @@\n-\\xe9\n+\\xe8" },
    link: { oldMode: "100644", newMode: "120000", hunks: expect.stringMatching(/\n-a\n.*\n\+a\n/) },
    run: { oldMode: null, newMode: "100755", hunks: "@@ -0,0 +1,1 @@\n+#!/bin/sh" },
    "old → new": { hunks: "" },
    bin: { kind: "binary", oldBytes: null, newBytes: 9 },
    long: { before: numbers(30) },
  });
  expect(repo.git("diff", range.base, range.commit, "--", "long").endsWith(files.long.hunks)).toBe(true);
  for (const name of rawNames)
    expect(files[`\\x${name.charCodeAt(0).toString(16)}`].hunks).toContain(`+${name.charCodeAt(0)}`);
});

test("lock files and the base's linguist-generated are flagged, and a change cannot flag itself", async () => {
  const marks = "api/** linguist-generated\ndist/** -linguist-generated\n";
  const { commit, read } = start({ ".gitattributes": marks });
  const names = ["api/a.ts", "dist/a.js", "fix.js", "web/yarn.lock"];
  const range = commit({
    ".gitattributes": `${marks}fix.js linguist-generated\n`,
    ...Object.fromEntries(names.map((name) => [name, name])),
  });
  const flagged = Object.values(await read(range)).filter(({ isGenerated }) => isGenerated);
  expect(flagged.map(({ path }) => path)).toEqual(["api/a.ts", "web/yarn.lock"]);
});

test("between snapshots, a secret is masked in names and context, also where a hunk cuts it", async () => {
  const [token, key, committed] = ["sk-Zq7-made-up", "Zq7-first-line\nZq7-second-line", "in-the-example-9"];
  const { commit, read } = start({ example: `${committed}\n` }, [token, key, committed]);
  const first = commit({ a: `${key}\n${token}\n4\n5\n` });
  const second = commit({
    a: `${key}\n${token}\n4\nfive\n`,
    [token]: "x\n",
    example: `${committed}\nmore\n`,
  });
  const files = await read({ ...second, base: first.commit });
  expect(JSON.stringify(files)).not.toContain("Zq7");
  expect(files.a.hunks).toBe("@@ -2,4 +2,4 @@\n [redacted]\n [redacted]\n 4\n-5\n+five");
  expect(files.example.hunks).toContain(committed);
});

test("a comment follows its line through edits and a rename", async () => {
  const { base, commit } = start({ a: numbers(20), gone: "x\n", still: "y\n" });
  const first = commit({ a: numbers(20, { 19: "", 20: "" }) });
  const second = commit({
    a: null,
    b: numbers(20, { 2: "2\nnew\n", 5: "five\n", 9: "", 20: "" }),
    gone: null,
  });
  const place = async (path, line, side = "new") => {
    const found = await placeComment(second, { id: "c", commit: first.commit, path, line, side }, base);
    return [found.path, found.line, found.isChanged];
  };
  expect(await place("a", 2)).toEqual(["b", 2, false]);
  expect(await place("a", 3)).toEqual(["b", 4, false]);
  expect(await place("a", 5)).toEqual(["b", 6, true]);
  expect(await place("a", 9)).toEqual(["b", 9, true]);
  expect(await place("a", 10)).toEqual(["b", 10, false]);
  expect(await place("gone", 1)).toEqual(["gone", null, true]);
  expect(await place("still", 1)).toEqual(["still", 1, false]);
  expect(await place("a", 19, "old")).toEqual(["b", 19, true]);
  expect(await place("a", 20, "old")).toEqual(["b", 20, false]);
});
