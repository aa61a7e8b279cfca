import { rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createRedactor } from "@shonin/core/text/redact";
import { expect, onTestFinished, test } from "vitest";
import { makeRepo } from "../../../../test/support/repo.ts";
import { filesWithSecrets, maskedDiff, safeDiff } from "./secrets.ts";

const [secret, committed] = ["sk-Zq7-made-up", "in-the-example-9"];
const redactor = createRedactor([secret, committed]);

function change(...commits) {
  const repo = makeRepo({ ".env.example": `PASSWORD=${committed}\n` });
  onTestFinished(() => rmSync(repo.path, { recursive: true }));
  const base = repo.git("rev-parse", "HEAD");
  for (const files of commits) {
    repo.write(files);
    repo.git("add", "-A");
    repo.git("commit", "-m", "Change");
  }
  return { gitDir: join(repo.path, ".git"), base, commit: repo.git("rev-parse", "HEAD") };
}

test("a secret is found in text, in base64, in a binary file and across chunks, and is masked", async () => {
  const range = change({
    "a é.js": `const key = "${secret}";\n`,
    "auth.txt": btoa(`user:${secret}`),
    "data.bin": `\0\0${secret}\0`,
    "long.txt": `${"x".repeat(200_000)}${secret}`,
    "plain.txt": "Nothing here\n",
  });
  expect(await filesWithSecrets(range, redactor)).toEqual(["a é.js", "auth.txt", "data.bin", "long.txt"]);
  const patch = await text(maskedDiff(range, redactor));
  expect(patch).toContain('+const key = "[redacted]";');
  expect(patch).not.toMatch(/Zq7|GIT binary patch/);
});

test("a plain patch is served with no second look, and a binary one gets it", async () => {
  const plain = await safeDiff(change({ a: "Nothing here\n" }), redactor, () => expect.unreachable());
  expect(plain.toString()).toContain("+Nothing here");
  const binary = await safeDiff(change({ a: `\0${secret}` }), redactor, async () => true);
  expect(await text(binary)).toContain("Binary files");
});

test("a value that the base holds already is no news", async () => {
  expect(await filesWithSecrets(change({ "README.md": `Use ${committed}.\n` }), redactor)).toEqual([]);
});

test("a secret that a later commit removes is still in the history", async () => {
  const range = change({ "key.txt": secret }, { "key.txt": "Gone\n" }, { other: "More\n" });
  expect(await filesWithSecrets(range, redactor)).toEqual(["key.txt"]);
});
