import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { realPathOf } from "./real-path.ts";

test("follows a link to a file that does not exist yet, and refuses a loop", async () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "shonin-links-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  symlinkSync("missing/target", join(root, "dangling"));
  symlinkSync("loop", join(root, "loop"));
  expect(await realPathOf(join(root, "dangling/new"))).toBe(join(root, "missing/target/new"));
  await expect(realPathOf(join(root, "loop"))).rejects.toThrow("loop");
});
