import {
  type BackendFactory,
  type IQueueBackend,
  type PgPool,
  PostgresConnection,
  PostgresQueueBackend,
} from "bullmq";

/** All that differs between the configurations. */
export type Backend = {
  factory: BackendFactory<IQueueBackend, object>;
  options: { connection: object; prefix?: string };
  assertConnected(): void;
  ping(): Promise<void>;
  close(): Promise<void>;
};

export async function openPostgresBackend(pool: PgPool): Promise<Backend> {
  // Shared, and made ready here: BullMQ never repeats a first check that failed, so a queue that made its
  // own connection during an outage would stay broken.
  const connection = new PostgresConnection(pool);
  await connection.waitUntilReady();
  return {
    factory: (name, options) =>
      new PostgresQueueBackend(connection, name, { ...options, connection: pool }, false),
    options: { connection: pool },
    // The driver connects on demand, and a query fails by itself when it cannot.
    assertConnected: () => {},
    ping: async () => {},
    close: () => connection.close(),
  };
}
