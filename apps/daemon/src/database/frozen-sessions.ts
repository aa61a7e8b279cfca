import postgres from "postgres";
import { type Repeating, repeat } from "../repeat.ts";

/**
 * A process that freezes or drops off the network in the middle of a statement keeps its locks, and every other
 * soon waits for them. Postgres calls that session active, so its timeout for idle transactions never fires.
 */
export function endFrozenSessions(url: string, patienceMs: number): Repeating {
  // A connection of its own: by then, all of the pool's are waiting too.
  const sql = postgres(url, {
    max: 1,
    connection: { application_name: "shonin" },
    connect_timeout: 10,
    backoff: () => 1,
    onnotice: () => {},
  });
  const endThem = async (): Promise<void> => {
    await sql`
      select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and usename = current_user and application_name = 'shonin'
        and state = 'active' and wait_event = 'ClientRead'
        and state_change < now() - make_interval(secs => ${patienceMs / 1000})
        and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity where wait_event_type = 'Lock')`;
  };
  // An outage is reported by those who need the database.
  const timer = repeat(patienceMs / 4, endThem, () => {});
  return { stop: async () => void (await Promise.all([timer.stop(), sql.end({ timeout: 0 })])) };
}
