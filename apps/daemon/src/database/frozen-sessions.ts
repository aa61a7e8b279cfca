import type { Sql } from "postgres";
import { type Repeating, repeat } from "../repeat.ts";

/**
 * A process that freezes or drops off the network in a transaction keeps its locks, and every other soon waits for
 * them. Postgres's own timeout misses one that froze in the middle of a statement, and cannot be set through a pooler.
 * `sql` must be a connection apart: by then, all of the pool's are waiting too.
 */
export function endFrozenSessions(sql: Sql, patienceMs: number): Repeating {
  const endThem = async (): Promise<void> => {
    await sql`
      select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name in ('shonin', 'shonin queue')
        and state <> 'idle' and wait_event = 'ClientRead'
        and state_change < now() - make_interval(secs => ${patienceMs / 1000})
        and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity where wait_event_type = 'Lock')`;
  };
  // An outage is reported by those who need the database.
  return repeat(patienceMs / 4, endThem, () => {});
}
