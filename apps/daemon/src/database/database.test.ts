import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { jsonb, pgSchema, text, timestamp } from "drizzle-orm/pg-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { configurations } from "../../../../test/support/services.ts";
import { openDatabase } from "./database.ts";
import { migrate } from "./migrate.ts";
import { probeMs } from "./probe.ts";
import { rowsOf, startLocation, temporaryFolder } from "./testing/open.ts";

const notes = pgSchema("trial").table("notes", {
  id: text(),
  body: jsonb(),
  at: timestamp({ withTimezone: true }),
});

// Redis changes nothing here; the queue's suite covers it.
for (const configuration of configurations.slice(0, 2)) {
  describe.skipIf(!configuration.isAvailable)(configuration.name, () => {
    let place: Awaited<ReturnType<typeof startLocation>>;
    let database: Awaited<ReturnType<typeof openDatabase>>;

    beforeAll(async () => {
      place = await startLocation(configuration);
      database = await openDatabase(place.location);
      await rowsOf(
        database,
        "create schema trial; create table trial.notes (id text, body jsonb, at timestamptz)",
      );
    });
    afterAll(async () => {
      await database.close();
      await place.stop();
    });

    test("keeps JSON and dates as they were given, and rolls a failed transaction back", async () => {
      const note = { id: "承認", body: { lines: ["a", 1, null] }, at: new Date("2020-01-02T03:04:05.678Z") };
      await database.db.insert(notes).values(note);
      const failing = database.db.transaction(async (tx) => {
        await tx.insert(notes).values({ id: "lost" });
        throw new Error("changed my mind");
      });
      await expect(failing).rejects.toThrow("changed my mind");
      expect(await database.db.select().from(notes)).toEqual([note]);
    });

    test("a statement works again after it has failed, and after many others", async () => {
      const divide = (db, by) => db.select({ value: sql`12 / ${by}::int` }).from(sql`(select 1) as one`);
      const byZero = { cause: { code: "22012" } };
      await expect(divide(database.db, 0)).rejects.toMatchObject(byZero);
      await expect(database.db.transaction((tx) => divide(tx, 0))).rejects.toMatchObject(byZero);
      await expect(database.db.execute(sql`selekt 1`)).rejects.toMatchObject({ cause: { code: "42601" } });
      for (let each = 0; each < 300; each++) {
        const rows = await database.db.select({ each: sql.raw(`${each} + 0`) }).from(sql`(select 1) as one`);
        expect(rows).toEqual([{ each }]);
      }
      expect(await divide(database.db, 4)).toEqual([{ value: 3 }]);
    });

    test("is ready while every connection is busy for longer than the probe waits", async () => {
      const probing = sleep(50).then(database.probe);
      let isProbed = false;
      const keepBusy = async (tx) => {
        while (!isProbed) await Promise.all([tx.execute(sql`select 1`), sleep(20)]);
      };
      const busy = Array.from({ length: 12 }, () => database.db.transaction(keepBusy));
      const trouble = await probing;
      isProbed = true;
      await Promise.all(busy);
      expect(trouble).toBeNull();
    });

    test("is ready though this process stood still for longer than the probe waits", async () => {
      const probing = database.probe();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, probeMs + 100);
      expect(await probing).toBeNull();
    });

    test("one text can fetch rows of different shapes", async () => {
      const fetchFrom = (query) =>
        database.db.transaction(async (tx) => {
          await tx.execute(sql.raw(`declare reader cursor for ${query}`));
          const result = await tx.execute(sql`fetch reader`);
          return [...(result.rows ?? result)];
        });
      expect(await fetchFrom("select 1 as a")).toEqual([{ a: 1 }]);
      expect(await fetchFrom("select 'x' as b, 2 as c")).toEqual([{ b: "x", c: 2 }]);
    });

    test("notifies on commit alone, and only those who still listen", async () => {
      const notify = (db, payload) => db.execute(sql`select pg_notify('Task-Events', ${payload})`);
      const [leaver, stayer] = [[], []];
      const leave = await database.listen("Task-Events", (payload) => leaver.push(payload));
      onTestFinished(await database.listen("Task-Events", (payload) => stayer.push(payload)));

      await database.db
        .transaction((tx) => notify(tx, "rolled back").then(() => tx.rollback()))
        .catch(() => {});
      await database.db.transaction((tx) => notify(tx, "committed"));
      await expect.poll(() => leaver).toEqual(["committed"]);
      await leave();
      await notify(database.db, "later");
      await expect.poll(() => stayer).toEqual(["committed", "later"]);
      expect(leaver).toEqual(["committed"]);
    });

    test("refuses a database from a newer version, and leaves it as it was", async () => {
      await rowsOf(database, "insert into shonin_migrations.applied (id) values (9999999999999)");
      await database.close();
      await expect(openDatabase(place.location)).rejects.toThrow(/newer version of shonin.*Upgrade/);
      await expect(openDatabase(place.location)).rejects.toThrow(/newer version of shonin/);
    });
  });
}

describe("migrations", () => {
  test("apply once each, all or nothing, and not at all to a database that is ahead", async () => {
    const database = await openDatabase({ folder: await temporaryFolder() });
    try {
      await rowsOf(database, "delete from shonin_migrations.applied");
      const migrateTo = async (...statements) =>
        migrate(database.queuePool.query, await folderOf(statements));
      const [create, insert] = ["create table public.trial (n int)", "insert into public.trial values (1)"];

      await migrateTo(create);
      await expect(migrateTo(create, insert, "nonsense")).rejects.toThrow("nonsense");
      expect(await rowsOf(database, "table trial")).toEqual([]);
      await migrateTo(create, insert);
      await migrateTo(create, insert);
      expect(await rowsOf(database, "table trial")).toEqual([{ n: 1 }]);

      await rowsOf(database, "drop schema bullmq cascade; insert into shonin_migrations.applied values (99)");
      await expect(migrateTo(create, insert, insert)).rejects.toThrow("newer version");
      expect(await rowsOf(database, "select n, to_regnamespace('bullmq') as queue from trial")).toEqual([
        { n: 1, queue: null },
      ]);
    } finally {
      await database.close();
    }
  });
});

async function folderOf(statements) {
  const folder = await temporaryFolder();
  const entries = statements.map((_, index) => ({ tag: `step-${index}`, when: index + 1 }));
  await mkdir(join(folder, "meta"));
  await writeFile(join(folder, "meta/_journal.json"), JSON.stringify({ entries }));
  for (const [index, { tag }] of entries.entries())
    await writeFile(join(folder, `${tag}.sql`), statements[index]);
  return folder;
}
