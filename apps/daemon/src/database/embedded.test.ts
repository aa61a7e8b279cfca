import fs from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { configurations } from "../../../../test/support/services.ts";
import { prepareDataFolder } from "./data-folder.ts";
import { openDatabase } from "./database.ts";
import { scheduleMaintenance } from "./maintenance.ts";
import { rowsOf, startChild, startLocation, temporaryFolder } from "./testing/open.ts";

describe("an open database", () => {
  let place: Awaited<ReturnType<typeof startLocation>>;
  let database: Awaited<ReturnType<typeof openDatabase>>;

  beforeAll(async () => {
    place = await startLocation(configurations[0]);
    database = await openDatabase(place.location);
  });
  afterAll(async () => {
    await database.close();
    await place.stop();
  });

  test("syncs its log to the disk before a commit returns", async () => {
    await rowsOf(database, "create table public.synced (n int)");
    const { fsyncSync } = fs;
    const synced = [];
    const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
      fsyncSync(descriptor);
      synced.push(fs.fstatSync(descriptor).ino);
    });
    onTestFinished(() => spy.mockRestore());

    await database.db.execute(sql`insert into synced values (1)`);
    const [{ name }] = await rowsOf(database, "select pg_walfile_name(pg_current_wal_lsn() - 1) as name");
    expect(synced).toContain(fs.statSync(join(place.location.folder, "data/pg_wal", name)).ino);
  });

  test("lets the event loop turn between queries, even when they are sent at once", async () => {
    let turn = 0;
    let timer = setImmediate(function count() {
      turn += 1;
      timer = setImmediate(count);
    });
    onTestFinished(() => clearImmediate(timer));
    const turnsOf = (db) => Promise.all([1, 2, 3, 4].map(() => db.execute(sql`select 1`).then(() => turn)));

    expect(new Set(await turnsOf(database.db)).size).toBe(4);
    expect(new Set(await database.db.transaction(turnsOf)).size).toBe(4);
  });

  test("gives back the space of deleted rows, and checkpoints, on a schedule", async () => {
    await rowsOf(database, "create table public.churn as select generate_series(1, 1000); delete from churn");
    const [{ lsn }] = await rowsOf(database, "select pg_current_wal_lsn() as lsn");
    onTestFinished(scheduleMaintenance(database.db.$client, 1));
    const state = `select pg_relation_size('churn') as bytes, checkpoint_lsn > '${lsn}' as checkpointed
      from pg_control_checkpoint()`;
    await expect.poll(() => rowsOf(database, state)).toEqual([{ bytes: "0", checkpointed: true }]);
  });

  test("says that it has stalled while a transaction holds it and runs nothing", async () => {
    expect(await database.db.transaction(() => database.probe())).toEqual({
      kind: "stalled",
      message: "The embedded database has run no statement for 1500 ms.",
    });
    expect(await database.probe()).toBeNull();
  });

  test("cannot be opened a second time", async () => {
    await expect(openDatabase(place.location)).rejects.toThrow(String(process.pid));
  });
});

test("keeps another process out, and after its kill -9 has what it committed", async () => {
  const folder = join(await temporaryFolder(), "état du jour");
  const child = await startChild(new URL("testing/commit-and-wait.ts", import.meta.url), { folder });
  await expect(openDatabase({ folder })).rejects.toThrow(String(child.pid));
  await child.kill();

  const database = await openDatabase({ folder });
  onTestFinished(database.close);
  expect(await rowsOf(database, "table kept")).toEqual([{ note: "acknowledged" }]);
});

test("starts over when a first start died half way", async () => {
  const parent = await temporaryFolder();
  fs.mkdirSync(join(parent, "data.partial"));
  fs.writeFileSync(join(parent, "data.partial/torn"), "");
  await prepareDataFolder(join(parent, "data"));
  expect(fs.readdirSync(parent)).toEqual(["data"]);
  expect(fs.readdirSync(join(parent, "data"))).toContain("PG_VERSION");
  expect(fs.readdirSync(join(parent, "data"))).not.toContain("torn");
});

test("refuses a folder that is damaged, or from another Postgres", async () => {
  const folder = await temporaryFolder();
  fs.mkdirSync(join(folder, "data"));
  await expect(openDatabase({ folder })).rejects.toThrow("has no PG_VERSION");
  fs.writeFileSync(join(folder, "data/PG_VERSION"), "99\n");
  await expect(openDatabase({ folder })).rejects.toThrow("is from Postgres 99");
  expect(fs.readdirSync(join(folder, "data"))).toEqual(["PG_VERSION"]);
});
