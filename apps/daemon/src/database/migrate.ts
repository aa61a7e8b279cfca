import { runMigrations } from "bullmq";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { migrationsFolder } from "../assets.ts";
import type { Query } from "./queue-pool.ts";

const LOCK = "hashtext('shonin migrations')";

/**
 * Applies BullMQ's migrations and then ours. `query` must stay on one session, which holds the lock.
 * Drizzle's own migrator takes no lock, and accepts a database that is ahead of it.
 */
export async function migrate(query: Query, folder: string = migrationsFolder): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder: folder });
  await lockingMigrations(query, async () => {
    const applied = await readApplied(query);
    refuseUnknown(applied, migrations);
    await runMigrations({ query });
    const pending = migrations.filter((migration) => !applied.includes(migration.folderMillis));
    if (pending.length > 0) await inTransaction(query, () => applyMigrations(query, pending));
  });
}

export async function lockingMigrations(query: Query, action: () => Promise<void>): Promise<void> {
  await query(`select pg_advisory_lock(${LOCK})`);
  await action().finally(() => query(`select pg_advisory_unlock(${LOCK})`));
}

export async function readApplied(query: Query): Promise<number[]> {
  const ledger = await query("select 1 where to_regclass('shonin_migrations.applied') is not null");
  if (ledger.rows.length === 0) return [];
  const { rows } = await query<{ id: string }>("select id::text from shonin_migrations.applied");
  return rows.map((row) => Number(row.id));
}

export function refuseUnknown(applied: number[], migrations: MigrationMeta[]): void {
  const unknown = applied.filter((id) => !migrations.some((migration) => migration.folderMillis === id));
  if (unknown.length === 0) return;
  throw new Error(
    `The database was written by a newer version of shonin: this version does not know ${unknown.length} ` +
      `of its ${applied.length} migrations. Nothing was changed. Upgrade shonin to use it.`,
  );
}

export async function applyMigrations(query: Query, migrations: MigrationMeta[]): Promise<void> {
  await query("create schema if not exists shonin_migrations");
  await query(
    `create table if not exists shonin_migrations.applied
       (id bigint primary key, applied_at timestamptz not null default now())`,
  );
  for (const migration of migrations) {
    for (const statement of migration.sql) await query(statement);
    await query("insert into shonin_migrations.applied (id) values ($1)", [migration.folderMillis]);
  }
}

export async function inTransaction(query: Query, action: () => Promise<void>): Promise<void> {
  await query("begin");
  try {
    await action();
    await query("commit");
  } catch (error) {
    await query("rollback");
    throw error;
  }
}
