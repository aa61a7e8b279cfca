import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { acquireLock } from "@shonin/host/lock/lock";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { migrationsFolder } from "../assets.ts";
import { openDatabase } from "../database/database.ts";
import {
  applyMigrations,
  inTransaction,
  lockingMigrations,
  migrate,
  readApplied,
  refuseUnknown,
} from "../database/migrate.ts";
import type { Query } from "../database/queue-pool.ts";
import { listTables, quoted } from "./catalog.ts";
import { type Contents, fromNewerVersion, inspectBackup, readBackup } from "./format.ts";
import { load } from "./load.ts";

/** What a daemon makes by merely starting. Its token comes back from its file at the next start. */
const rowsOfFirstStart: Record<string, number> = { tokens: 1, workers: Infinity, sessions: Infinity };

/** Loads a backup at the level it was made at and then migrates it, all or nothing. */
export async function restore(
  path: string,
  { home, url }: { home: string; url: string | undefined },
  folder: string = migrationsFolder,
): Promise<Contents> {
  const contents = await inspectBackup(path);
  const migrations = readMigrationFiles({ migrationsFolder: folder });
  const earlier = migrations.filter(({ folderMillis }) => contents.migrations.includes(folderMillis));
  const later = migrations.filter((migration) => !earlier.includes(migration));
  if (earlier.length < contents.migrations.length) throw fromNewerVersion(path);

  async function replace(query: Query): Promise<void> {
    refuseUnknown(await readApplied(query), migrations);
    await refuseInUse(query);
    await query("drop schema if exists shonin, shonin_migrations cascade");
    await applyMigrations(query, earlier);
    await load(query, readBackup(path));
    await applyMigrations(query, later);
    // Their tasks then move at the first start, with no wait for heartbeats to grow old.
    await query("update shonin.workers set state = 'stopped'");
  }

  await mkdir(home, { recursive: true, mode: 0o700 });
  const lock = await acquireLock(join(home, "daemon.lock"));
  try {
    const database = await openDatabase(url ? { url } : { folder: join(home, "database") }, async (query) => {
      await lockingMigrations(query, () => inTransaction(query, () => replace(query)));
      await migrate(query, folder);
    });
    await database.close();
  } finally {
    await lock.release();
  }
  return contents;
}

async function refuseInUse(query: Query): Promise<void> {
  for (const { name } of await listTables(query)) {
    const allowed = rowsOfFirstStart[name] ?? 0;
    if (allowed === Infinity) continue;
    const { rows } = await query(`select 1 from shonin.${quoted(name)} offset ${allowed} limit 1`);
    if (rows.length === 0) continue;
    throw new Error(
      `Expected an empty database, but this one has ${name}. Nothing was changed. Use a new SHONIN_HOME, or a new database in SHONIN_DATABASE_URL.`,
    );
  }
  const others = await query(
    `select 1 from pg_stat_activity
     where application_name = 'shonin' and datname = current_database() and pid <> pg_backend_pid()`,
  );
  if (others.rows.length > 0)
    throw new Error("A server or worker is using this database. Nothing was changed. Stop them all first.");
}
