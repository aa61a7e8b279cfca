import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "shonin-host-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
