import type { Query } from "../database/queue-pool.ts";
import { listTables, quoted, type Table } from "./catalog.ts";
import type { Line } from "./format.ts";

const batchChars = 1024 ** 2;

/** Fills tables that are as the backup's migrations left them. The caller holds a transaction. */
export async function load(query: Query, lines: AsyncIterable<Line>): Promise<void> {
  const tables = await listTables(query);
  // Without the foreign keys the tables load in any order, and adding them back checks every row.
  const { rows: keys } = await query<{ drop: string; add: string }>(
    `select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
       format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
     from pg_constraint where contype = 'f' and connamespace = 'shonin'::regnamespace`,
  );
  for (const { drop } of keys) await query(drop);

  let insert = "";
  let batch = "";
  async function flush(): Promise<void> {
    if (batch) await query(insert, [`[${batch.slice(1)}]`]);
    batch = "";
  }

  for await (const line of lines) {
    if (Array.isArray(line)) {
      batch += `,${JSON.stringify(line)}`;
      if (batch.length > batchChars) await flush();
      continue;
    }
    await flush();
    if (line.type === "sequence") {
      await query("select setval($1::text, $2::text::bigint)", [`shonin.${quoted(line.name)}`, line.value]);
    } else if (line.type === "table") {
      insert = insertStatement(tables, line.name, line.columns);
      // A migration may have put rows there, which the backup has too.
      await query(`delete from shonin.${quoted(line.name)}`);
    }
  }
  for (const { add } of keys) await query(add);
}

function insertStatement(tables: Table[], table: string, columns: string[]): string {
  const known = tables.find(({ name }) => name === table)?.columns;
  const values = columns.map((column, index) => {
    const type = known?.find(({ name }) => name === column)?.type;
    if (!type) throw new Error(`The backup has ${table}.${column}, which its migrations do not make.`);
    return `(line ->> ${index})::${type}`;
  });
  return `insert into shonin.${quoted(table)} (${columns.map(quoted)}) overriding system value
    select ${values} from jsonb_array_elements($1::text::jsonb) as line`;
}
