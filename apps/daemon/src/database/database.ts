import type { PgPool } from "bullmq";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import { migrate } from "./migrate.ts";
import type { Query } from "./queue-pool.ts";
import type { Trouble } from "./trouble.ts";

export type Db = PgDatabase<PgQueryResultHKT>;
export type Tx = Parameters<Parameters<Db["transaction"]>[0]>[0];

/** Has a session to itself before the database is used, and leaves the schema up to date. */
export type Prepare = (query: Query) => Promise<void>;

export type Database = {
  kind: "embedded" | "postgres";
  /** PGlite has one connection: inside a transaction, using `db` or a queue in place of `tx` deadlocks. */
  db: Db;
  /** Resolves to a function that stops listening. What was sent before an `onReconnect` may be lost. */
  listen(
    channel: string,
    onPayload: (payload: string) => void,
    onReconnect?: () => void,
  ): Promise<() => Promise<void>>;
  queuePool: PgPool;
  /** What keeps it from taking a write now, if anything. Being busy does not. */
  probe(): Promise<Trouble | null>;
  close(): Promise<void>;
};

/** Opens the embedded database in `folder`, or the Postgres at `url`, and brings its schema up to date. */
export async function openDatabase(
  location: { folder: string } | { url: string },
  prepare: Prepare = migrate,
): Promise<Database> {
  if ("url" in location) {
    const { openPostgres } = await import("./postgres.ts");
    return openPostgres(location.url, prepare);
  }
  const { openEmbedded } = await import("./embedded.ts");
  return openEmbedded(location.folder, prepare);
}
