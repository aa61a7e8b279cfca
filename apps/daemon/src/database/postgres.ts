import type { PgQueryResult } from "bullmq";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres, { type Sql } from "postgres";
import { addressOf, connectionError } from "./address.ts";
import type { Database, Prepare } from "./database.ts";
import { endFrozenSessions } from "./frozen-sessions.ts";
import { createQueuePool, type Query, SEARCH_PATH } from "./queue-pool.ts";

const VARIABLE = "SHONIN_DATABASE_URL";
const frozenAfterMs = 10_000;

export async function openPostgres(url: string, prepare: Prepare): Promise<Database> {
  const sql = await connect(url);
  // This also turns off the driver's JSON encoding, which would encode BullMQ's job data a second time.
  const db = drizzle(sql);
  try {
    const session = await sql.reserve();
    await prepare(queryOn(session)).finally(() => session.release());
  } catch (error) {
    await sql.end({ timeout: 0 });
    throw error;
  }

  const listen: Database["listen"] = async (channel, onPayload, onReconnect) => {
    let connections = 0;
    const { unlisten } = await sql.listen(channel, onPayload, () => {
      if (++connections > 1) onReconnect?.();
    });
    return unlisten;
  };
  const watch = endFrozenSessions(url, frozenAfterMs);
  return {
    kind: "postgres",
    db,
    listen,
    queuePool: createQueuePool(queryOn(sql), listen),
    close: async () => void (await Promise.all([watch.stop(), sql.end({ timeout: 5 })])),
  };
}

async function connect(url: string): Promise<Sql> {
  const address = addressOf(url, VARIABLE, ["postgres", "postgresql"]);
  let sql: Sql | undefined;
  try {
    sql = postgres(url, {
      connection: {
        application_name: "shonin",
        search_path: SEARCH_PATH,
        // A process that freezes in a transaction would hold its locks against every other.
        idle_in_transaction_session_timeout: frozenAfterMs,
      },
      connect_timeout: 10,
      // In seconds. The default grows to 20, and a query made during an outage waits it out.
      backoff: (retries) => Math.min(retries * 0.1, 1),
      // The default prints notices on stdout.
      onnotice: () => {},
    });
    await sql`select 1`;
    return sql;
  } catch (error) {
    await sql?.end({ timeout: 0 });
    throw connectionError(`Postgres at ${address}`, VARIABLE, error);
  }
}

function queryOn(sql: Pick<Sql, "unsafe">): Query {
  return async <Row>(text: string, params: readonly unknown[] = []): Promise<PgQueryResult<Row>> => {
    const values = params.map((value) => value ?? null) as postgres.ParameterOrJSON<never>[];
    const rows = await sql.unsafe(text, values, { prepare: values.length > 0 });
    return { rows: [...rows] as Row[], rowCount: rows.count };
  };
}
