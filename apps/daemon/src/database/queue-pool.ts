import { EventEmitter } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { PgPool, PgPoolClient, PgQueryResult } from "bullmq";
import type { Database } from "./database.ts";

export type Query = <Row>(text: string, params?: readonly unknown[]) => Promise<PgQueryResult<Row>>;

/** BullMQ names its tables without a schema. It comes first, so that a `public.job` cannot shadow them. */
export const SEARCH_PATH = "bullmq,public";

const PAUSE_AFTER_FAILURE_MS = 250;

/** Gives a driver the shape of a node-postgres pool, which is what BullMQ takes. */
export function createQueuePool(query: Query, listen: Database["listen"]): PgPool {
  const patientQuery: Query = async (text, params) => {
    try {
      return await query(text, params);
    } catch (error) {
      // A worker retries at once on any error but ECONNREFUSED, and would spin while Postgres shuts down.
      await setTimeout(PAUSE_AFTER_FAILURE_MS);
      throw error;
    }
  };
  return Object.assign(new EventEmitter(), {
    query: patientQuery,
    connect: async (): Promise<PgPoolClient> => createClient(patientQuery, listen),
    end: async (): Promise<void> => {},
  });
}

// BullMQ checks a client out only to read its schema's version and to LISTEN, so none needs its own session.
function createClient(query: Query, listen: Database["listen"]): PgPoolClient {
  const client = new EventEmitter().setMaxListeners(0);
  const subscriptions = new Map<string, () => Promise<void>>();
  return Object.assign(client, {
    async query<Row>(text: string, params?: readonly unknown[]): Promise<PgQueryResult<Row>> {
      const channel = /^LISTEN (\w+);$/m.exec(text)?.[1];
      if (channel === undefined) return query(text, params);
      const stop = await listen(channel, (payload) => client.emit("notification", { channel, payload }));
      const stopPrevious = subscriptions.get(channel);
      subscriptions.set(channel, stop);
      await stopPrevious?.();
      return { rows: [] };
    },
    release(): void {
      for (const stop of subscriptions.values()) void stop();
      subscriptions.clear();
    },
  });
}
