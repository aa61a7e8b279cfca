import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import { sql } from "drizzle-orm";
import { version } from "../../../../package.json";
import type { Db, Tx } from "../database/database.ts";
import { readApplied } from "../database/migrate.ts";
import type { Query } from "../database/queue-pool.ts";
import { listTables, quoted, type Table } from "./catalog.ts";
import { formatVersion, type Line } from "./format.ts";

/** Writes the database as it stood at one moment. The queue is left out: the tasks say what belongs in it. */
export function dump(db: Db, destination: Writable): Promise<void> {
  return db.transaction(
    (tx) => pipeline(lines(queryIn(tx)), createGzip({ level: constants.Z_BEST_SPEED }), destination),
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );
}

async function* lines(query: Query): AsyncGenerator<string> {
  // The transaction is idle whenever the reader is slower than the database.
  await query(
    `select set_config('idle_in_transaction_session_timeout', '5min', true), set_config('datestyle', 'ISO', true)`,
  );
  const migrations = await readApplied(query);
  const createdAt = new Date().toISOString();
  yield toLine({ type: "shonin-backup", format: formatVersion, version, createdAt, migrations });

  let rows = 0;
  for (const table of await listTables(query)) {
    yield toLine({ type: "table", name: table.name, columns: table.columns.map(({ name }) => name) });
    for await (const batch of readRows(query, table)) {
      rows += batch.length;
      yield `${batch.join("\n")}\n`;
    }
  }
  const sequences = await query<{ name: string; value: string }>(
    `select sequencename::text as name, last_value::text as value from pg_sequences
     where schemaname = 'shonin' and last_value is not null`,
  );
  for (const sequence of sequences.rows) yield toLine({ type: "sequence", ...sequence });
  yield toLine({ type: "end", rows });
}

async function* readRows(query: Query, { name, columns }: Table): AsyncGenerator<string[]> {
  const values = columns.map((column) => `${quoted(column.name)}::text`);
  const batchSize = columns.some(({ type }) => type === "bytea") ? 4 : 250;
  await query(
    `declare backup no scroll cursor for select to_json(array[${values}])::text as line from shonin.${quoted(name)}`,
  );
  while (true) {
    const { rows } = await query<{ line: string }>(`fetch ${batchSize} from backup`);
    if (rows.length === 0) break;
    yield rows.map(({ line }) => line);
  }
  await query("close backup");
}

function toLine(line: Line): string {
  return `${JSON.stringify(line)}\n`;
}

function queryIn(tx: Tx): Query {
  return async <Row>(text: string) => {
    // Each driver's own result comes through.
    const result = (await tx.execute(sql.raw(text))) as Row[] | { rows: Row[] };
    return { rows: Array.isArray(result) ? result : result.rows };
  };
}
