import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { recordVersion } from "@shonin/core/task/version";
import { expect, onTestFinished, test } from "vitest";
import { drive } from "../../../../packages/core/src/task/testing/driver.ts";
import { openDatabase } from "../database/database.ts";
import { temporaryFolder } from "../database/testing/open.ts";
import { openMirror } from "../git/mirror.ts";
import { projects, tasks } from "../store/schema.ts";
import { placesOn } from "../worker-disk.ts";
import { sweepDisk } from "./sweep.ts";

test("of 200 finished tasks the newest five keep their folders, and so does an open task", async () => {
  const { db, close } = await openDatabase({ folder: await temporaryFolder() });
  onTestFinished(close);
  const home = await temporaryFolder();
  const folders = join(home, "tasks");
  const done = drive().approved().attempt("a").tests(null).deliver().task;
  const cancelled = drive().person({ type: "cancel" }).task;
  const records = Array.from({ length: 200 }, (_, age) => ({
    ...(age % 2 ? done : cancelled),
    id: `t${String(age).padStart(3, "0")}`,
    base: { ref: "main", commit: "b".repeat(40) },
    updatedAt: new Date(Date.now() - age * 60_000).toISOString(),
  }));
  records.push({ ...drive().plan().task, id: "open" });
  await db.insert(projects).values({ id: "p1", name: "p1", repo: "/repo", settings: {} });
  await db.insert(tasks).values(
    records.map((record) => {
      const { id, project, state, seq } = record;
      return { id, project, state, record, recordVersion, environment: {}, lastSeq: seq };
    }),
  );
  for (const { id } of records) mkdirSync(join(folders, id, "agent"), { recursive: true });

  const repositories = { mirrorOf: ({ repo }) => openMirror(join(home, "mirror"), repo) };
  await sweepDisk({ db, repositories, retention: { foldersMs: null } }, { places: placesOn(home) });
  expect(readdirSync(folders).sort()).toEqual(["open", "t000", "t001", "t002", "t003", "t004"]);
});
