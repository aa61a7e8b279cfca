import type { Query } from "../database/queue-pool.ts";

export type Table = { name: string; columns: { name: string; type: string }[] };

/** Asked of the database, so that a new table is backed up without being named here. */
export async function listTables(query: Query): Promise<Table[]> {
  const { rows } = await query<{ name: string; columns: string }>(
    `select relname::text as name,
       json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum)::text
         as columns
     from pg_class join pg_attribute on attrelid = pg_class.oid
     where relnamespace = to_regnamespace('shonin') and relkind = 'r'
       and attnum > 0 and not attisdropped and attgenerated = ''
     group by relname order by relname`,
  );
  return rows.map(({ name, columns }) => ({ name, columns: JSON.parse(columns) }));
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
