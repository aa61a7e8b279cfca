import { inspect } from "node:util";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../../test/support/needs.ts";
import { PASSWORD, type Service, startPostgres } from "../../../../test/support/services.ts";
import { openDatabase } from "./database.ts";
import { rowsOf } from "./testing/open.ts";

describe.skipIf(!needs("initdb", "postgres"))("Postgres", () => {
  let postgres: Service;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function open() {
    const database = await openDatabase({ url: postgres.url });
    onTestFinished(database.close);
    return database;
  }

  async function refusalOf(url) {
    const error = await openDatabase({ url }).then(expect.unreachable, (error) => error);
    expect(inspect(error, { depth: null })).not.toContain(PASSWORD);
    return error.message;
  }

  test("several daemons can migrate an empty database at once", async () => {
    const [database] = await Promise.all([open(), open(), open()]);
    expect(await rowsOf(database, "table shonin_migrations.applied")).not.toEqual([]);
    expect(await rowsOf(database, "select from pg_locks where locktype = 'advisory'")).toEqual([]);
  });

  test("a connection error names its cause, and never the password", async () => {
    const { url } = postgres;
    expect(await refusalOf(url.replace(PASSWORD, `${PASSWORD}-2`))).toMatch("password authentication failed");
    expect(await refusalOf(`${url}_typo`)).toMatch('database "postgres_typo" does not exist');
    expect(await refusalOf(url.replace(PASSWORD, `1/${PASSWORD}`))).toMatch("Percent-encode");
    expect(await refusalOf(url.replace("postgres:", "mysql:"))).toMatch("starts with postgres://");
    await postgres.interrupt();
    onTestFinished(postgres.resume);
    expect(await refusalOf(url)).toMatch(
      /Postgres at 127.0.0.1:\d+\/postgres: .*ECONNREFUSED.*SHONIN_DATABASE_URL/,
    );
  });

  test("a restart fails what was under way, and then queries and listeners carry on", async () => {
    const { db, listen } = await open();
    const heard = [];
    await listen(
      "news",
      (payload) => heard.push(payload),
      () => heard.push("reconnected"),
    );
    const interrupted = db.transaction(async (tx) => {
      await postgres.interrupt();
      await tx.execute(sql`select 1`);
    });
    await expect(interrupted).rejects.toThrow();
    await postgres.interrupt();
    await expect(db.execute(sql`select 1`)).rejects.toThrow();

    await postgres.resume();
    await expect.poll(() => heard).toEqual(["reconnected"]);
    await db.execute(sql`select pg_notify('news', 'back')`);
    await expect.poll(() => heard).toEqual(["reconnected", "back"]);
  });
});
