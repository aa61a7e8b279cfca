import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../testing/folder.ts";
import { writeFileAtomic } from "./atomic.ts";

test("replaces a file, with the mode asked for", async () => {
  const path = join(temporaryFolder(), "token");
  writeFileSync(path, "old", { mode: 0o644 });
  await writeFileAtomic(path, "new", 0o600);
  expect(readFileSync(path, "utf8")).toBe("new");
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("writers at once leave one whole text", async () => {
  const path = join(temporaryFolder(), "file");
  const texts = ["a", "b", "c"].map((letter) => letter.repeat(2_000_000));
  await Promise.all(texts.map((text) => writeFileAtomic(path, text)));
  expect(texts.includes(readFileSync(path, "utf8"))).toBe(true);
});

test("a failed write leaves no draft", async () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "taken"));
  await expect(writeFileAtomic(join(folder, "taken"), "text")).rejects.toThrow();
  expect(readdirSync(folder)).toEqual(["taken"]);
});
