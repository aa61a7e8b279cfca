import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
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

test("a text that only partly fits leaves the old one", async () => {
  const path = join(temporaryFolder(), "file");
  writeFileSync(path, "old");
  const script = `const { writeFileAtomic } = await import("${new URL("atomic.ts", import.meta.url)}");
    process.on("SIGXFSZ", () => {});
    await writeFileAtomic(process.argv[1], "x".repeat(3_000_000));`;
  const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", script, path];
  await expect(execa("sh", ["-c", 'ulimit -f 2000; exec "$@"', "sh", ...node])).rejects.toThrow("EFBIG");
  expect(readFileSync(path, "utf8")).toBe("old");
});
