import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeDiskUse } from "./disk-use.ts";

test("counts each part once, for the state folder and for each worker", async () => {
  const home = mkdtempSync(join(tmpdir(), "shonin-disk-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const megabytes = {
    "tasks/a/agent/deep/file": 10,
    "tasks/ab/file": 2,
    "daemon.log": 5,
    "daemon.log.1": 5,
    "worker-2/environments/one/file": 11,
    "elsewhere/verify/one/file": 12,
  };
  for (const [path, size] of Object.entries(megabytes)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), randomBytes(size * 2 ** 20));
  }
  expect(await describeDiskUse(home, join(home, "elsewhere"))).toEqual([
    "task folders 12 MB, logs 10 MB",
    "worker-2: environments 11 MB",
    `${home}/elsewhere: \`verify\` 12 MB`,
  ]);
  expect(await describeDiskUse(join(home, "missing"))).toEqual([]);
});
