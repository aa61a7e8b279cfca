import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { fuzz, mutatedJson } from "@shonin/core/testing/fuzz";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { inspectBackup } from "./format.ts";

const folder = mkdtempSync(join(tmpdir(), "shonin-backup-"));
afterAll(() => rmSync(folder, { recursive: true }));

const header = { type: "shonin-backup", format: 1, version: "1.0.0", createdAt: "2030", migrations: [1] };
const table = { type: "table", name: "tasks", columns: ["id", "title"] };
const end = { type: "end", rows: 2 };
const lines = [header, table, ["a", "é"], ["b", null], { type: "sequence", name: "s", value: "2" }, end];
const refusal = /is (not a whole backup|from a newer version).*Nothing was changed/;

const pack = (some) => gzipSync(some.map((line) => `${JSON.stringify(line)}\n`).join(""));
function inspect(bytes) {
  writeFileSync(join(folder, "backup"), bytes);
  return inspectBackup(join(folder, "backup")).catch((error) => error.message);
}

test("a cut or a changed byte is refused, or changes nothing that is read", async () => {
  const whole = pack(lines);
  const contents = await inspect(whole);
  expect(contents).toMatchObject({ rows: 2, tasks: 2 });
  for (const at of [...whole.keys()].filter((index) => index % 4 === 0)) {
    expect(await inspect(whole.subarray(0, at))).toMatch(refusal);
    expect(await inspect(whole.with(at, whole[at] ^ 4))).toBeOneOf([
      contents,
      expect.stringMatching(refusal),
    ]);
  }
});

test("damaged lines are refused, or hold the rows that they promise", () =>
  fuzz(
    60,
    fc.asyncProperty(mutatedJson([lines]), async (damaged) => {
      const result = await inspect(pack(damaged));
      if (typeof result === "string") expect(result).toMatch(refusal);
      else expect(result.rows).toBe(damaged.at(-1).rows);
    }),
  ));

test.each([
  ["a row before any table", [header, ["a", "b"], table, ["c", "d"], end]],
  ["a row that lacks a column", [header, table, ["a"], ["c", "d"], end]],
])("%s is refused", async (_, damaged) => expect(await inspect(pack(damaged))).toMatch(refusal));
