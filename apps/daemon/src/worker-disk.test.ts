import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../test/support/repo.ts";
import { placesOn, unhideFolders } from "./worker-disk.ts";

function makeHome() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "shonin-disk-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return home;
}

test("under a hidden state folder, commands run elsewhere, and earlier folders come along", async () => {
  const home = makeHome();
  const disk = join(home, ".local/state/shonin");
  writeFiles(disk, { "tasks/a/agent/work": "kept" });
  for (const _start of [1, 2]) await unhideFolders(disk, home);
  const { tasks, checks, environments } = placesOn(disk);
  for (const path of [tasks, checks, environments]) expect(path).toMatch(/^[^.]*\/shonin-folders\/[^.]*$/);
  for (const root of [tasks, join(disk, "tasks")])
    expect(readFileSync(join(root, "a/agent/work"), "utf8")).toBe("kept");
  expect(statSync(join(home, "shonin-folders")).mode & 0o777).toBe(0o700);
});

test("any other state folder keeps them", async () => {
  const home = makeHome();
  mkdirSync(join(home, "state"));
  await unhideFolders(join(home, "state"), home);
  expect(placesOn(join(home, "state")).checks).toBe(join(home, "state/checks"));
});
