import { sql } from "drizzle-orm";
import { rootCause } from "../logger.ts";
import type { Database } from "./database.ts";
import { lackOfSpace, readOnly, type Trouble, troubleOf, unreachable } from "./trouble.ts";

// Postgres cannot be asked for its free space. This overflows its memory, so it must write a small file.
const spill = sql`generate_series(1, case when set_config('work_mem', '64kB', true) <> '' then 5000 end)`;

/** What keeps the database from taking a write now, if anything. It hangs when the database does. */
export async function probeDatabase(
  { db, kind }: Pick<Database, "db" | "kind">,
  home: string,
): Promise<Trouble | null> {
  try {
    const [row] = await db
      .select({ isReadOnly: sql<boolean>`current_setting('transaction_read_only')::boolean` })
      .from(kind === "postgres" ? spill : sql`generate_series(1, 1)`)
      .limit(1);
    if (row?.isReadOnly) return readOnly;
    return kind === "embedded" ? await lackOfSpace(home) : null;
  } catch (error) {
    return troubleOf(error) ?? unreachable(rootCause(error).message);
  }
}
