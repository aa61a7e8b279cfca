import { chmodSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chooseVerifyHome } from "./verify-disk.ts";

test("a hidden state folder gives way only by default, and only to a private folder", async () => {
  const temporary = mkdtempSync(join(tmpdir(), "shonin-disk-"));
  onTestFinished(() => rmSync(temporary, { recursive: true }));
  const hidden = "/home/a/.local/state/shonin";
  const own = join(temporary, `shonin-${process.getuid()}`);
  expect(await chooseVerifyHome(hidden, { SHONIN_HOME: hidden }, temporary)).toBe(hidden);
  expect(await chooseVerifyHome("/state/shonin", {}, temporary)).toBe("/state/shonin");
  expect(await chooseVerifyHome(hidden, {}, temporary)).toBe(own);
  chmodSync(own, 0o777);
  expect(await chooseVerifyHome(hidden, {}, temporary)).toBe(hidden);
  chmodSync(own, 0o700);
  renameSync(own, `${own}.real`);
  symlinkSync(`${own}.real`, own);
  expect(await chooseVerifyHome(hidden, {}, temporary)).toBe(hidden);
});
