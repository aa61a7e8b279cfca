import type { PgQueryResult } from "bullmq";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres, { type Sql } from "postgres";
import { addressOf, connectionError } from "./address.ts";
import type { Database, Prepare } from "./database.ts";
import { endFrozenSessions } from "./frozen-sessions.ts";
import { probePostgres } from "./probe.ts";
import { createQueuePool, type Query, SEARCH_PATH } from "./queue-pool.ts";

type Session = Pick<Sql, "unsafe">;
type Pool = { name: string; max: number };

const VARIABLE = "SHONIN_DATABASE_URL";
const frozenAfterMs = 10_000;

export async function openPostgres(url: string, prepare: Prepare): Promise<Database> {
  const server = `Postgres at ${addressOf(url, VARIABLE, ["postgres", "postgresql"])}`;
  const sql = await connect(url, server, { name: "shonin", max: 10 });
  // Under a name of its own, or a restore would take it for another process.
  const queueSession = await connect(url, server, { name: "shonin queue", max: 1 }).catch(
    async (error: unknown) => {
      await sql.end({ timeout: 0 });
      throw error;
    },
  );
  const end = (timeout: number): Promise<unknown> =>
    Promise.all([sql.end({ timeout }), queueSession.end({ timeout })]);
  // This also turns off the driver's JSON encoding, which would encode BullMQ's job data a second time.
  const db = drizzle(sql);
  drizzle(queueSession);
  try {
    const session = await sql.reserve();
    await requireOwnSessions(server, session, queueSession)
      .then(() => prepare(queryOn(session)))
      .finally(() => session.release());
  } catch (error) {
    await end(0);
    throw error;
  }

  const listen: Database["listen"] = async (channel, onPayload, onReconnect) => {
    let connections = 0;
    const { unlisten } = await sql.listen(channel, onPayload, () => {
      if (++connections > 1) onReconnect?.();
    });
    return unlisten;
  };
  // For what must not wait behind the pool's queries.
  const apart = postgres(url, optionsFor({ name: "shonin", max: 1 }));
  const watch = endFrozenSessions(apart, frozenAfterMs);
  return {
    kind: "postgres",
    db,
    listen,
    queuePool: createQueuePool(inQueueSchema(queueSession), listen),
    probe: () => probePostgres(queryOn(apart)),
    close: async () => void (await Promise.all([watch.stop(), apart.end({ timeout: 0 }), end(5)])),
  };
}

async function connect(url: string, server: string, pool: Pool): Promise<Sql> {
  let sql: Sql | undefined;
  try {
    sql = postgres(url, optionsFor(pool));
    await sql`select 1`.simple();
    return sql;
  } catch (error) {
    await sql?.end({ timeout: 0 });
    throw connectionError(server, VARIABLE, error);
  }
}

function optionsFor({ name, max }: Pool): postgres.Options<Record<string, never>> {
  return {
    max,
    // PgBouncer refuses any other start-up parameter, or drops it in silence.
    connection: { application_name: name },
    connect_timeout: 10,
    // In seconds. The default grows to 20, and a query made during an outage waits it out.
    backoff: (retries) => Math.min(retries * 0.1, 1),
    // The default prints notices on stdout.
    onnotice: () => {},
  };
}

/** A pooler in transaction mode gives two clients one session, or one client another session each time. */
async function requireOwnSessions(server: string, one: Session, other: Session): Promise<void> {
  const pids: number[] = [];
  for (const sql of [one, other, one])
    pids.push((await sql.unsafe("select pg_backend_pid() as pid"))[0]?.pid);
  if (pids[0] !== pids[1] && pids[0] === pids[2]) return;
  throw new Error(
    `${server} is behind a pooler in transaction mode, which loses the notifications and locks that shonin needs. Set pool_mode = session, or point ${VARIABLE} at Postgres itself.`,
  );
}

/**
 * The driver does not say when it has connected anew, so the path goes ahead of each statement.
 * On a single connection the two keep their order, and share a round trip.
 */
function inQueueSchema(session: Sql): Query {
  return async <Row>(text: string, params?: readonly unknown[]): Promise<PgQueryResult<Row>> => {
    const query = queryOn(session);
    return (await Promise.all([query(`set search_path to ${SEARCH_PATH}`), query<Row>(text, params)]))[1];
  };
}

function queryOn(sql: Session): Query {
  return async <Row>(text: string, params: readonly unknown[] = []): Promise<PgQueryResult<Row>> => {
    const values = params.map((value) => value ?? null) as postgres.ParameterOrJSON<never>[];
    const rows = await sql.unsafe(text, values, { prepare: values.length > 0 });
    return { rows: [...rows] as Row[], rowCount: rows.count };
  };
}
