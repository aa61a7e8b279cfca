import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { version } from "../../../../package.json";
import { taskSchema } from "../api/task.ts";
import { recordVersion } from "./version.ts";

const releases = { "0.1.0": { recordVersion: 1, shape: "b7bfd043ef802e92" } };

/** The API's part of the record has a schema. The rest is only a type, so its source stands for it. */
function fingerprintShape() {
  const schema = JSON.stringify(z.toJSONSchema(taskSchema), (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
  const source = readFileSync(new URL("record.ts", import.meta.url), "utf8");
  const types = source.replace(/^import .*|\/\*[\s\S]*?\*\/|\s/gm, "");
  return createHash("sha256").update(schema).update(types).digest("hex").slice(0, 16);
}

test("a release's record version is never used for another shape", () => {
  const today = { recordVersion, shape: fingerprintShape() };
  expect(
    Object.keys(releases),
    `Add this release to the table above: "${version}": ${JSON.stringify(today)}`,
  ).toContain(version);
  for (const [name, released] of Object.entries(releases)) {
    expect(
      recordVersion > released.recordVersion || today.shape === released.shape,
      `The task's record is no longer shaped as ${name} stored it. Raise recordVersion in task/version.ts, so that stored records are folded again, and give each new field of an event a default.`,
    ).toBe(true);
  }
});
